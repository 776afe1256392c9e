import { type Connection, RELAY_VARIABLE } from "../../client/connection.ts";
import type { Turn, TurnEnd } from "../../contract/host-protocol.ts";
import type { Progress } from "../../host/running-turn.ts";
import type { Allow } from "../choices.ts";
import type { Backend } from "../clients/backend.ts";
import { clientEnvironment, maskerOf } from "../clients/environment.ts";
import { Relay } from "../clients/relay.ts";
import { supervise } from "../clients/supervisor.ts";
import { attachChanges } from "../submissions.ts";
import type { Workplace, Workplaces } from "../workplaces.ts";

export interface Daemon {
  connection: Connection;
  backend: Backend;
  allow: Allow;
  workplaces: Workplaces;
  agentName: string;
}

const LIMITS: Record<Allow, string> = {
  chorus: "You may read files here, but not change them.",
  edits: "You may edit files here. Commands may be refused; report what you could not run, and do not work around it.",
  all: "",
};

/** What the server's prompt cannot know. */
function aboutThisMachine(allow: Allow, { worktree }: Workplace): string {
  const commits =
    worktree && allow !== "chorus"
      ? `You are in a git worktree of your own, on the branch ${worktree.branch}; stay on it. Do not commit: when you submit a task, all changes here are committed and attached to it for you. So run one worker at a time, and submit each task before editing for the next.`
      : "";
  return `${commits} ${LIMITS[allow]}`.trim();
}

async function work(daemon: Daemon, workplace: Workplace, turn: Turn, progress: Progress): Promise<TurnEnd> {
  const { connection, backend, allow, agentName } = daemon;
  const { cwd, worktree } = workplace;
  // Also what the client was not given: it may find that in a file.
  const mask = maskerOf({ ...process.env, CHORUS_API_KEY: connection.key });
  const intercept = worktree && attachChanges({ connection, worktree, progress, author: agentName, mask });
  const relay = new Relay(connection, turn.uuid, intercept);
  const mcpUrl = await relay.open();
  try {
    const env = { ...clientEnvironment(process.env, connection, cwd), [RELAY_VARIABLE]: new URL(mcpUrl).origin };
    const prompt = `${turn.prompt}\n\n${aboutThisMachine(allow, workplace)}`.trim();
    const job = { prompt, resume: turn.resume, allow, workplace, mcpUrl, env, mask };
    progress.output({ type: "notice", text: `Working in ${cwd}${worktree ? `, on ${worktree.branch}` : ""}.` });
    return await supervise(backend, job, relay, progress);
  } finally {
    await relay.close();
    // A submission that the server has yet to list needs the worktree as the client left it.
    await progress.flush();
    progress.changeFor = async () => ({});
  }
}

/** One turn of a conversation, in that conversation's workplace. */
export async function runTurn(daemon: Daemon, turn: Turn, progress: Progress): Promise<TurnEnd> {
  // First, so that no worktree is made for a client that is not there.
  const location = daemon.backend.locate();
  if (location instanceof Error) throw location;
  const conversation = { uuid: turn.conversationUuid, title: turn.topic.title };
  const workplace = await daemon.workplaces.enter(conversation, progress.signal);
  return work(daemon, workplace, turn, progress).finally(workplace.leave);
}
