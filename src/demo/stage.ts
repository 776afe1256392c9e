import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "../client/errors.ts";
import type { Endpoint } from "../client/http.ts";
import { rest, signIn } from "../client/rest.ts";
import { codeReviewRoundsIn } from "../contract/code-review.ts";
import { runDaemon } from "../daemon/daemon.ts";
import { lineupOf } from "../daemon/lineup.ts";
import { Sandbox } from "../daemon/sandbox/sandbox.ts";
import { Cast, KEY_REFUSED } from "./cast.ts";
import { scriptedModel } from "./model.ts";
import { Narrator } from "./narrator.ts";
import type { Reply } from "./reply.ts";
import { IDEA, PROJECT } from "./sample-idea.ts";
import { createRepository } from "./sample-repository.ts";
import { firstTimes, spotlight, tell } from "./terminal.ts";

const LOOK_MS = 400;

export interface Stage {
  /** The sample repository. */
  folder: string;
  /** Stands in for `~/.chorus`. */
  chorusHome: string;
  hasSandbox: boolean;
}

interface DemoOptions {
  url: string;
  login: { email: string; password: string };
  beatMs: number;
  signal: AbortSignal;
}

/** Makes the sample repository in `scratch`, which must be a real path. */
export async function buildStage(scratch: string): Promise<Stage> {
  const [folder, chorusHome] = [join(scratch, "public-api"), join(scratch, "daemon")];
  const sandbox = await new Sandbox(await createRepository(folder), chorusHome).locate();
  return { folder, chorusHome, hasSandbox: !(sandbox instanceof Error) };
}

async function createSample(visitor: Endpoint): Promise<string> {
  const { uuid } = await rest<Reply<"createProject">>(visitor, "POST", "/projects", { body: PROJECT });
  await rest(visitor, "PATCH", `/projects/${uuid}`, { body: { policy: { autoBuild: true } } });
  return (await rest<Reply<"createIdea">>(visitor, "POST", `/projects/${uuid}/ideas`, { body: IDEA })).uuid;
}

/** Nothing that the visitor does to the sample ends the demo. */
async function follow(
  visitor: Endpoint,
  ideaUuid: string,
  look: (idea: Reply<"getIdea"> | undefined) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const isFirstTime = firstTimes();
  const unlessDeleted = (error: unknown): undefined => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  };
  while (!signal.aborted) {
    try {
      const idea = await rest<Reply<"getIdea">>(visitor, "GET", `/ideas/${ideaUuid}`).catch(unlessDeleted);
      await look(idea).catch(unlessDeleted);
    } catch (error) {
      if (error instanceof Refusal && error.status === 401)
        return tell("Signed out", "This terminal can no longer follow the work. The agents go on in the web app.");
      if (!signal.aborted && isFirstTime(messageOf(error))) tell("Warning", messageOf(error));
    }
    await sleep(LOOK_MS, null, { signal }).catch(() => {});
  }
}

/** Sets up the sample project on a running server, and runs a daemon for each agent until `signal` is aborted. */
export async function playDemo(
  { folder, chorusHome, hasSandbox }: Stage,
  { url, login, beatMs, signal }: DemoOptions,
): Promise<void> {
  // Only a person can make agents and keys, and set the policy.
  const visitor = await signIn(url, login);
  const me = await rest<{ uuid: string; name: string }>(visitor, "GET", "/auth/me");
  const ideaUuid = await createSample(visitor);
  const cast = await Cast.hire(visitor, ideaUuid);

  tell("Demo", "The repository, worktrees, checks and merges are real. Only the model is scripted.");
  tell("Repository", folder);
  tell("Look", `git -C "${folder}" log --oneline --graph --branches`);
  if (!hasSandbox)
    tell(
      "Sandbox",
      "None on this machine. The repository's tests run without one, and a criterion's check never runs.",
    );
  spotlight("cyan", "Start", `Open ${url}, and sign in with the password above. Ctrl-C deletes it all.`);

  const backend = scriptedModel({
    ideaUuid,
    visitorMention: `@[${me.name}](user:${me.uuid})`,
    beatMs,
    isFirstTime: firstTimes(),
  });
  const daemons = cast.agents.map((agent) =>
    runDaemon(
      {
        connection: { url, key: agent.key },
        reviewerKey: undefined,
        lineup: lineupOf(backend),
        // The scripts run no command, so "all" only lets the sample's own tests run where there is no sandbox.
        // A criterion's check, which a visitor can type, runs in the sandbox or not at all, whatever is allowed.
        allow: hasSandbox ? "edits" : "all",
        folder,
        chorusHome,
        projects: [],
        workers: 1,
        codeReviewRounds: codeReviewRoundsIn({}),
      },
      signal,
    ).catch((error) => {
      const isRefused = error instanceof Refusal && error.status === 401;
      if (!signal.aborted) cast.lose(agent, isRefused ? KEY_REFUSED : messageOf(error));
    }),
  );
  const narrator = new Narrator(visitor, folder);
  async function look(idea: Reply<"getIdea"> | undefined): Promise<void> {
    await narrator.catchUp(idea);
    await cast.noticeLosses();
    if (idea) await cast.coverFor(idea);
  }
  await Promise.all([...daemons, follow(visitor, ideaUuid, look, signal)]);
}
