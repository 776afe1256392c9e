import { refusalOf } from "./guard.ts";
import { connect, greet } from "./installed.ts";
import { reminderAfter } from "./reminders.ts";
import { isWorker, Sessions, type Subagent } from "./sessions.ts";
import { readSettings } from "./settings.ts";
import { fill, WORDING } from "./wording.ts";

/** The hooks of Claude Code, which Codex speaks too. */

type Blocks = { text?: string }[];

export interface Payload {
  hook_event_name: string;
  session_id: string;
  /** Only inside a subagent. */
  agent_id?: string;
  agent_type?: string;
  teammate_name?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_response?: Blocks | { content?: Blocks; isError?: boolean } | string;
}

export type Answer = { additionalContext: string } | { permissionDecision: "deny"; permissionDecisionReason: string };

const PREFIX = "chorus:";

export const CHORUS_TOOLS = /^mcp__.*__chorus_/;

function tell(additionalContext: string | undefined): Answer | undefined {
  return additionalContext ? { additionalContext } : undefined;
}

function deny(permissionDecisionReason: string): Answer {
  return { permissionDecision: "deny", permissionDecisionReason };
}

function workerOf({ agent_id, agent_type = "", session_id }: Payload): Subagent | undefined {
  const subagent = agent_id ? { id: agent_id, parentId: session_id, kind: agent_type } : undefined;
  return subagent && isWorker(subagent) ? subagent : undefined;
}

function resultOf({ tool_response: response = "" }: Payload): { result: string; isError?: boolean } {
  if (typeof response === "string") return { result: response };
  const { content, isError } = Array.isArray(response) ? { content: response } : response;
  return { result: content?.[0]?.text ?? "", isError };
}

/** A worker has no session if Chorus was down when it started, or if it was resumed with no start event. */
async function openLate(payload: Payload, sessions: () => Sessions): Promise<Answer | undefined> {
  const worker = workerOf(payload);
  if (!worker || sessions().isOpen(worker)) return undefined;
  const { sessionUuid, text } = await sessions().open(worker);
  const named = payload.tool_input?.sessionUuid;
  return named && named !== sessionUuid ? deny(fill(WORDING.sessionReplaced, { session: text })) : tell(text);
}

/** Renews the leases of the worker or teammate that the event is about. */
export async function heartbeat(payload: Payload, folder: string): Promise<undefined> {
  const { agent_id, teammate_name, session_id } = payload;
  if (!agent_id && !teammate_name) return;
  await new Sessions(connect(folder)).keepAlive(({ id, kind, parentId }) =>
    agent_id ? id === agent_id : kind === teammate_name && parentId === session_id,
  );
}

/** `folder` is the installed plugin. */
export async function handle(payload: Payload, folder: string): Promise<Answer | undefined> {
  const sessions = (): Sessions => new Sessions(connect(folder));
  const { tool_name: tool = "", tool_input: args = {} } = payload;
  const worker = workerOf(payload);

  switch (payload.hook_event_name) {
    case "SessionStart": {
      const tidy = async (): Promise<void> => sessions().closeAbandoned();
      const [context] = await Promise.all([greet(folder, readSettings(PREFIX)), tidy().catch(() => {})]);
      return tell(context);
    }
    case "SubagentStart":
      return worker && tell((await sessions().open(worker)).text);
    case "PreToolUse": {
      const refusal = refusalOf({ tool, args, kind: payload.agent_type });
      if (refusal) return deny(refusal);
      return CHORUS_TOOLS.test(tool) ? openLate(payload, sessions) : undefined;
    }
    case "PostToolUse": {
      const use = { tool, args, ...resultOf(payload), bySubagent: Boolean(payload.agent_id) };
      return tell(await reminderAfter(use, readSettings(PREFIX), () => connect(folder)));
    }
    case "SubagentStop":
      if (worker) await sessions().close(({ id }) => id === worker.id);
      return undefined;
    case "SessionEnd":
      await sessions().close(({ parentId }) => parentId === payload.session_id);
      return undefined;
  }
}
