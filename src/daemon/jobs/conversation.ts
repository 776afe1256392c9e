import { type Connection, RELAY_VARIABLE } from "../../client/connection.ts";
import type { Turn, TurnEnd } from "../../contract/host-protocol.ts";
import type { Progress } from "../../host/host.ts";
import type { Allow } from "../choices.ts";
import type { Backend } from "../clients/backend.ts";
import { clientEnvironment, maskerOf } from "../clients/environment.ts";
import { findClient } from "../clients/program.ts";
import { Relay } from "../clients/relay.ts";
import { type RunEnd, runOnce } from "../clients/supervisor.ts";
import { attachChanges } from "../submissions.ts";
import type { Workplace, Workplaces } from "../workplaces.ts";

export interface Daemon {
  connection: Connection;
  backend: Backend;
  allow: Allow;
  workplaces: Workplaces;
  agentName: string;
}

/** The id becomes an argument, so it must not be able to pass for an option. */
const SESSION_ID = /^\w[\w-]*$/;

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

async function work(
  daemon: Daemon,
  program: string,
  workplace: Workplace,
  turn: Turn,
  progress: Progress,
): Promise<TurnEnd> {
  const { connection, backend, allow, agentName } = daemon;
  const { cwd, worktree } = workplace;
  const env = clientEnvironment(process.env, connection, cwd);
  // Also what the client was not given: it may find that in a file.
  const mask = maskerOf({ ...process.env, CHORUS_API_KEY: connection.key });
  const intercept = worktree
    ? attachChanges({ connection, worktree, progress, author: agentName, mask })
    : () => undefined;
  const relay = new Relay(connection, turn.uuid, intercept);
  const mcpUrl = await relay.open();
  env[RELAY_VARIABLE] = new URL(mcpUrl).origin;
  const prompt = `${turn.prompt}\n\n${aboutThisMachine(allow, workplace)}`.trim();
  const run = (resume: Turn["resume"]): Promise<RunEnd> =>
    runOnce({ backend, program, prompt, invocation: { allow, mcpUrl, resume, env }, workplace, relay, progress, mask });

  try {
    progress.output({ type: "notice", text: `Working in ${cwd}${worktree ? `, on ${worktree.branch}` : ""}.` });
    const resume = turn.resume && SESSION_ID.test(turn.resume.sessionId) ? turn.resume : null;
    let end = await run(resume);
    // Each client words a missing session in its own way. If the cause is another, the second run names it.
    if (resume && end.outcome === "failed" && !end.hadSession && !progress.signal.aborted) {
      progress.output({ type: "notice", text: `${backend.title} could not resume its session, and starts afresh.` });
      end = await run(null);
    }
    if (end.outcome === "done") progress.finished();
    return { outcome: end.outcome, error: end.error };
  } finally {
    await relay.close();
    // A submission that the server has yet to list needs the worktree as the client left it.
    await progress.flush();
    progress.changeFor = async () => ({});
  }
}

export async function runTurn(daemon: Daemon, turn: Turn, progress: Progress): Promise<TurnEnd> {
  const program = findClient(daemon.backend, process.env);
  if (program instanceof Error) throw program;
  const conversation = { uuid: turn.conversationUuid, title: turn.topic.title };
  const workplace = await daemon.workplaces.enter(conversation, progress.signal);
  try {
    return await work(daemon, program, workplace, turn, progress);
  } finally {
    await workplace.leave();
  }
}
