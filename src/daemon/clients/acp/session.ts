import { fileURLToPath } from "node:url";
import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  type McpServer,
  PROTOCOL_VERSION,
  type SessionConfigOption,
} from "@agentclientprotocol/sdk/unstable";
import { VERSION } from "../../../version.ts";
import type { ClientJob } from "../backend.ts";
import type { AcpAgent } from "./agent.ts";
import { Failed } from "./ends.ts";

const BRIDGE = new URL(import.meta.url.endsWith(".ts") ? "mcp-bridge.ts" : "mcp-bridge.js", import.meta.url);

/** What agents call the mode in which they ask before they act. */
const ASKING_MODES = ["default", "approve"];
const MODELS_NAMED = 20;

interface Session extends LoadSessionResponse {
  sessionId: string;
  /** How agents offered their models before the protocol had options. Many still do. */
  models?: { availableModels: { modelId: string; name?: string }[] } | null;
}

/** The key reaches the agent on its standard input, so it is on no command line. */
function chorusServer({ mcpUrl, env }: ClientJob, { mcpCapabilities }: AgentCapabilities): McpServer {
  const key = env.CHORUS_API_KEY ?? "";
  if (mcpCapabilities?.http)
    return { type: "http", name: "chorus", url: mcpUrl, headers: [{ name: "Authorization", value: `Bearer ${key}` }] };
  const args = [...process.execArgv, fileURLToPath(BRIDGE), mcpUrl];
  return { name: "chorus", command: process.execPath, args, env: [{ name: "CHORUS_API_KEY", value: key }] };
}

async function begin(peer: ClientContext, job: ClientJob): Promise<Session> {
  const { protocolVersion, agentCapabilities: can = {} } = await peer.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: "chorus", version: VERSION },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const words = `It speaks version ${protocolVersion} of the Agent Client Protocol, and Chorus version ${PROTOCOL_VERSION}.`;
    throw new Failed({ words, cause: "account" });
  }
  const place = { cwd: job.workplace.cwd, mcpServers: [chorusServer(job, can)] };
  if (!job.resume) return peer.request("session/new", place);
  const { sessionId } = job.resume;
  const method = can.sessionCapabilities?.resume ? "session/resume" : can.loadSession && "session/load";
  if (!method) throw new Failed({ words: "It does not offer to resume a session.", cause: "bad_request" });
  return { ...(await peer.request(method, { ...place, sessionId })), sessionId };
}

function choiceOf({ configOptions }: LoadSessionResponse, category: string): SessionConfigOption | undefined {
  return configOptions?.find((option) => (option.category ?? option.id) === category);
}

function entriesOf(option: SessionConfigOption | undefined): { value: string; name?: string }[] | undefined {
  if (option?.type !== "select") return undefined;
  return option.options.flatMap((entry) => ("options" in entry ? entry.options : entry));
}

async function setOption(peer: ClientContext, { sessionId }: Session, configId: string, value: string): Promise<void> {
  const { configOptions } = await peer.request("session/set_config_option", { sessionId, configId, value });
  const taken = configOptions?.find(({ id }) => id === configId)?.currentValue ?? value;
  if (taken !== value)
    throw new Failed({ words: `It was asked for the ${configId} ${value}, and took ${taken}.`, cause: "account" });
}

/** A mode that the user has saved, or that the session was left in, may allow everything unasked. */
async function makeItAsk(peer: ClientContext, session: Session): Promise<void> {
  const option = choiceOf(session, "mode");
  const offered = entriesOf(option)?.map(({ value }) => value) ?? session.modes?.availableModes.map(({ id }) => id);
  const modeId = ASKING_MODES.find((mode) => offered?.includes(mode));
  if (!modeId || modeId === (option?.currentValue ?? session.modes?.currentModeId)) return;
  if (option) await setOption(peer, session, option.id, modeId);
  else await peer.request("session/set_mode", { sessionId: session.sessionId, modeId });
}

async function chooseModel(peer: ClientContext, session: Session, model: string): Promise<void> {
  const option = choiceOf(session, "model");
  const entries =
    entriesOf(option) ?? session.models?.availableModels.map(({ modelId, name }) => ({ value: modelId, name }));
  // Some agents' ids carry more than the model's name, such as its provider.
  const [named, namesake] = entries?.filter(({ name }) => name === model) ?? [];
  const offered = entries?.map(({ value }) => value);
  const modelId = offered?.includes(model) ? model : !namesake && named?.value;
  if (!modelId) {
    const more = offered && offered.length > MODELS_NAMED ? " and more" : "";
    const words = offered
      ? `It does not know the model ${model}. It has ${offered.slice(0, MODELS_NAMED).join(", ") || "none"}${more}.`
      : `It offers no choice of model, so it cannot be given ${model}. Choose the model in its own settings.`;
    throw new Failed({ words, cause: "account" });
  }
  if (option) await setOption(peer, session, option.id, modelId);
  else await peer.request("session/set_model", { sessionId: session.sessionId, modelId });
}

/** Opens or resumes the job's session, with Chorus's tools and the job's model. Resolves to its id. */
export async function openSession(peer: ClientContext, agent: AcpAgent, job: ClientJob): Promise<string> {
  const session = await begin(peer, job);
  if (typeof session?.sessionId !== "string") throw new Failed({ words: "It opened a session that has no id." });
  if (job.allow !== "all") await makeItAsk(peer, session);
  if (job.model && !agent.takesModelAtStart) await chooseModel(peer, session, job.model);
  return session.sessionId;
}
