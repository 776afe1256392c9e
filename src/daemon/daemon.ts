import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { configPath } from "../client/config.ts";
import type { Connection } from "../client/connection.ts";
import { messageOf } from "../client/errors.ts";
import { rest } from "../client/rest.ts";
import { JOB_KIND_NAMES, type JobKindName, type RepositoryFacts } from "../contract/delivery.ts";
import type { RegisteredHost, Turn, TurnEnd } from "../contract/host-protocol.ts";
import { isUuid } from "../contract/text.ts";
import { type HostEvent, type HostOptions, runHost } from "../host/host.ts";
import { persist } from "../host/retry.ts";
import type { Progress } from "../host/running-turn.ts";
import { Workers } from "../host/workers.ts";
import { StartupError } from "../startup-error.ts";
import { VERSION } from "../version.ts";
import { BrokenBase } from "./checks/broken-base.ts";
import { hasChecks, readBase } from "./checks/settings.ts";
import type { Allow } from "./choices.ts";
import type { NamedBackend } from "./clients/backends.ts";
import { maskerOf } from "./clients/environment.ts";
import { type Clone, openClone } from "./clone.ts";
import { Remote } from "./git/remote.ts";
import { Repository } from "./git/repository.ts";
import { runInPlace } from "./jobs/in-place.ts";
import type { Seat } from "./jobs/job.ts";
import { runJob } from "./jobs/run-job.ts";
import { say, sayOutcome, sayStart } from "./log.ts";
import { Upkeep } from "./upkeep.ts";

const ALLOWED: Record<Allow, string> = {
  chorus: "Chorus's tools and reading",
  edits: "Chorus's tools, file edits, checks in a sandbox, and what the client's own settings allow",
  all: "any command",
};

export interface DaemonOptions {
  connection: Connection;
  /** The key of a second agent, which only reviews. */
  reviewerKey: string | undefined;
  backend: NamedBackend;
  allow: Allow;
  /** A real, absolute path. */
  folder: string;
  /** Where worktrees and caches go, in place of `~/.chorus`. */
  chorusHome?: string;
  /** Empty for all. */
  /** By prefix or uuid. */
  projects: string[];
  workers: number;
  /** Undefined where ideas get no review of their whole change. */
  codeReviewRounds: number | undefined;
}

async function introduce(
  { connection, backend, allow, folder, workers }: DaemonOptions,
  clone: Clone | undefined,
): Promise<void> {
  const location = backend.locate();
  const sandbox = await clone?.sandbox.locate();
  const work = clone
    ? `up to ${workers} models at once, in worktrees under ${clone.folder}`
    : "in place, one conversation at a time, with no workers, checks or commits: this is not a git repository";
  console.log(`
Chorus daemon ${VERSION}

  Server     ${connection.url}
  Client     ${backend.title} (${location instanceof Error ? "not found" : location})
  Directory  ${folder}
  Works      ${work}
  Allows     ${allow}: ${ALLOWED[allow]}
`);
  if (location instanceof Error) say("warning", `${location.message} Until then every turn fails.`);
  for (const caveat of backend.caveats?.(allow) ?? []) say("warning", caveat);
  if (sandbox instanceof Error)
    say(
      "warning",
      allow === "all" ? `A criterion's check always needs the sandbox. ${sandbox.message}` : sandbox.message,
    );
  if (allow === "all")
    say(
      "warning",
      "With --allow all, any text that the agent reads can make it run any command as this user, with this user's files and credentials. Use a container or a machine that you can afford to lose.",
    );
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

interface Post extends Pick<HostOptions, "registration" | "workers"> {
  key: string;
  runTurn(seat: Seat, turn: Turn, progress: Progress): Promise<TurnEnd>;
  /** Called once, when the server first answers. */
  onOnline?(seat: Seat, host: RegisteredHost): void;
}

/** Runs one host, and prints what it does. */
function staff(
  options: DaemonOptions,
  mask: Seat["mask"],
  { key, runTurn, onOnline, ...host }: Post,
  signal: AbortSignal,
): Promise<void> {
  const connection = { url: options.connection.url, key };
  const startedAt = new Map<string, number>();
  let hostUuid = "";
  const seat: Seat = {
    connection,
    backend: options.backend,
    allow: options.allow,
    agentName: "",
    mask,
    post: (route, body, giveUp) =>
      persist(() => rest({ ...connection, signal: giveUp }, "POST", `/hosts/${hostUuid}/${route}`, { body }), giveUp),
  };

  function onEvent(event: HostEvent): void {
    switch (event.type) {
      case "online": {
        const isFirst = !hostUuid;
        [hostUuid, seat.agentName] = [event.host.uuid, event.host.agent.name];
        say(
          "online",
          `${seat.agentName} is waiting for ${host.registration.kinds?.length === 1 ? "reviews" : "work"}.`,
        );
        if (isFirst) onOnline?.(seat, event.host);
        break;
      }
      case "offline":
        say("offline", `${event.error.message} The daemon keeps trying.`);
        break;
      case "started":
        startedAt.set(event.turn.uuid, Date.now());
        sayStart(event.turn);
        break;
      case "ended":
        sayOutcome(event.turn, event.result, (Date.now() - (startedAt.get(event.turn.uuid) ?? 0)) / 1000);
        startedAt.delete(event.turn.uuid);
    }
  }

  return runHost({
    ...host,
    connection,
    projects: options.projects,
    runTurn: (turn, progress) => runTurn(seat, turn, progress),
    signal,
    onEvent,
  });
}

/** Runs jobs until `signal` is aborted. Rejects when the key is refused, or another daemon takes this one's place. */
export async function runDaemon(options: DaemonOptions, signal: AbortSignal): Promise<void> {
  const { connection, reviewerKey, allow, folder, projects, codeReviewRounds } = options;
  const { key } = connection;
  const chorusHome = options.chorusHome ?? dirname(configPath());
  const mask = maskerOf({
    ...process.env,
    CHORUS_API_KEY: key,
    CHORUS_REVIEWER_API_KEY: reviewerKey ?? process.env.CHORUS_REVIEWER_API_KEY,
  });
  const place = { client: options.backend.name, machine: hostname(), directory: folder };
  const repository = await Repository.holding(folder);
  if (!repository) {
    await introduce(options, undefined);
    const runTurn: Post["runTurn"] = (seat, turn, progress) => runInPlace({ seat, turn, progress }, folder, chorusHome);
    return staff(options, mask, { key, registration: { ...place, capacity: 1 }, runTurn }, signal);
  }

  const facts = await factsOf(repository, signal);
  const clone = openClone(repository, { id: facts.clone, chorusHome, allow, workers: options.workers, mask });
  await introduce(options, clone);
  const over = new AbortController();
  const until = AbortSignal.any([signal, over.signal]);
  const workers = new Workers(options.workers);
  // The reviewer runs the same client, with the same sign-in.
  const shared = { ...place, accountUuid: randomUUID(), capacity: workers.limit, repository: facts, codeReviewRounds };
  const postFor = (kinds: readonly JobKindName[]): Omit<Post, "key"> => ({
    workers,
    registration: { ...shared, kinds: [...kinds] },
    async runTurn(seat, turn, progress) {
      if (!turn.job) throw new Error("The server is older than this daemon. Upgrade it.");
      return runJob({ seat, clone, turn, job: turn.job, progress });
    },
  });

  // The reviewer comes first, so that it gets a free worker before a new build does.
  const reviewing = reviewerKey
    ? staff(options, mask, { ...postFor(["review"]), key: reviewerKey }, until).catch((error) =>
        say("warning", `The reviewer has stopped. ${messageOf(error)}`),
      )
    : undefined;
  let upkeep: Promise<void> | undefined;
  const onOnline = (seat: Seat, { projectUuids }: RegisteredHost): void => {
    const wanted = projects.map((name, index) => ({ name, uuid: isUuid(name) ? name : projectUuids[index] }));
    upkeep = new Upkeep(seat, clone, wanted, until).run();
  };
  try {
    await staff(options, mask, { ...postFor(JOB_KIND_NAMES), key, onOnline }, until);
  } finally {
    over.abort();
    await Promise.all([reviewing, upkeep]);
    repository.commits.close();
  }
}
