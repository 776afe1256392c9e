import { dirname } from "node:path";
import { configPath } from "../client/config.ts";
import type { Connection } from "../client/connection.ts";
import { messageOf } from "../client/errors.ts";
import type { JobKindName, RepositoryFacts } from "../contract/delivery.ts";
import { isUuid } from "../contract/text.ts";
import { Workers } from "../host/workers.ts";
import { StartupError } from "../startup-error.ts";
import { BrokenBase } from "./checks/broken-base.ts";
import { hasChecks, readBase } from "./checks/settings.ts";
import type { Allow } from "./choices.ts";
import { maskerOf } from "./clients/environment.ts";
import { openClone } from "./clone.ts";
import { Remote } from "./git/remote.ts";
import { Repository } from "./git/repository.ts";
import { introduce } from "./introduction.ts";
import { runInPlace } from "./jobs/in-place.ts";
import { runJob } from "./jobs/run-job.ts";
import { requireNoForeignWriter } from "./jobs/trusted-settings.ts";
import { choicesIn, type Lineup } from "./lineup.ts";
import { say } from "./log.ts";
import { type Office, type Post, staff } from "./staff.ts";
import { Upkeep } from "./upkeep.ts";

export interface DaemonOptions {
  connection: Connection;
  /** The key of a second agent, which only reviews. */
  reviewerKey: string | undefined;
  lineup: Lineup;
  allow: Allow;
  /** A real, absolute path. */
  folder: string;
  /** Where worktrees and caches go, in place of `~/.chorus`. */
  chorusHome?: string;
  /** By prefix or uuid. Empty for all. */
  projects: string[];
  workers: number;
  /** Undefined where ideas get no review of their whole change. */
  codeReviewRounds: number | undefined;
}

/** A mistake in `chorus.yaml` shows now, while somebody is at the terminal. */
async function factsOf(repository: Repository, signal: AbortSignal): Promise<RepositoryFacts> {
  const identity = await repository.identify(signal);
  try {
    const base = await readBase(repository, identity.defaultBase);
    await Remote.sharing(repository, base, signal)?.url();
    return { ...identity, hasChecks: hasChecks(base) };
  } catch (error) {
    throw error instanceof BrokenBase ? new StartupError(error.message) : error;
  }
}

/** The agent reviews too, if it may. Beside a reviewer it starts no host for that alone, since it is unlikely to. */
function kindsOfAgent({ lineup, reviewerKey }: DaemonOptions): JobKindName[] {
  const working = choicesIn(lineup, ["conversation", "build"]);
  const reviews = !reviewerKey || lineup.review.every((choice) => working.includes(choice));
  return [...(reviews ? (["review"] as const) : []), "conversation", "build", "check", "merge", "ship"];
}

/** Runs jobs until `signal` is aborted. Rejects when the key is refused, or another daemon takes this one's place. */
export async function runDaemon(options: DaemonOptions, signal: AbortSignal): Promise<void> {
  const { connection, reviewerKey, lineup, allow, folder, projects, codeReviewRounds } = options;
  const chorusHome = options.chorusHome ?? dirname(configPath());
  const mask = maskerOf({
    ...process.env,
    CHORUS_API_KEY: connection.key,
    CHORUS_REVIEWER_API_KEY: reviewerKey ?? process.env.CHORUS_REVIEWER_API_KEY,
  });
  const settings = { ...options, url: connection.url };
  const anywhere = { lineup, allow, folder, projects, mask };
  const repository = await Repository.holding(folder);
  if (!repository) {
    requireNoForeignWriter(lineup, allow);
    await introduce(settings, undefined);
    const runTurn: Office["runTurn"] = (seat, turn, progress) =>
      runInPlace({ seat, turn, progress }, folder, chorusHome);
    return staff({ ...anywhere, workers: new Workers(1), runTurn }, { connection, kinds: ["conversation"] }, signal);
  }

  const facts = await factsOf(repository, signal);
  const clone = openClone(repository, { id: facts.clone, chorusHome, allow, workers: options.workers, mask });
  await introduce(settings, clone);
  const over = new AbortController();
  const until = AbortSignal.any([signal, over.signal]);
  const office: Office = {
    ...anywhere,
    workers: new Workers(options.workers),
    repository: facts,
    codeReviewRounds,
    async runTurn(seat, turn, progress) {
      if (!turn.job) throw new Error("The server is older than this daemon. Upgrade it.");
      return runJob({ seat, clone, turn, job: turn.job, progress });
    },
  };

  const reviewing = reviewerKey
    ? staff(office, { connection: { url: connection.url, key: reviewerKey }, kinds: ["review"] }, until).catch(
        (error) => say("warning", `The reviewer has stopped. ${messageOf(error)}`),
      )
    : undefined;
  let upkeep: Promise<void> | undefined;
  const onOnline: Post["onOnline"] = (seat, { projectUuids }) => {
    const wanted = projects.map((name, index) => ({ name, uuid: isUuid(name) ? name : projectUuids[index] }));
    upkeep = new Upkeep(seat, clone, wanted, until).run();
  };
  try {
    await staff(office, { connection, kinds: kindsOfAgent(options), onOnline }, until);
  } finally {
    over.abort();
    await Promise.all([reviewing, upkeep]);
    repository.commits.close();
  }
}
