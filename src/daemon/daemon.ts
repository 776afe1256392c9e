import { hostname } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { configPath } from "../client/config.ts";
import type { Connection } from "../client/connection.ts";
import { messageOf, Refusal } from "../client/errors.ts";
import { rest } from "../client/rest.ts";
import { DEFAULT_CAPACITY } from "../contract/host-protocol.ts";
import { type HostEvent, runHost } from "../host/host.ts";
import { VERSION } from "../version.ts";
import type { Allow, BackendName } from "./choices.ts";
import { BACKENDS } from "./clients/backends.ts";
import { type Daemon, runTurn } from "./jobs/conversation.ts";
import { say, sayOutcome, sayWakes } from "./log.ts";
import { Workplaces } from "./workplaces.ts";

const TIDY_EVERY_MS = 10 * 60_000;

const ALLOWED: Record<Allow, string> = {
  chorus: "Chorus's tools and reading",
  edits: "Chorus's tools, file edits, and what the client's own settings allow",
  all: "any command",
};

interface DaemonOptions {
  connection: Connection;
  backend: BackendName;
  allow: Allow;
  /** A real, absolute path. */
  folder: string;
  /** Empty for all. */
  projectUuids: string[];
}

async function keepTidy(workplaces: Workplaces, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await workplaces.tidy(signal, {
      onRemoved: (branch) => say("tidied", `${branch} was clean and merged, so it and its worktree are gone.`),
      onError: (error) => say("warning", `A worktree was left as it is. ${messageOf(error)}`),
    });
    await sleep(TIDY_EVERY_MS, null, { signal, ref: false }).catch(() => {});
  }
}

function introduce({ connection, backend, allow, workplaces }: Daemon, capacity: number): void {
  const location = backend.locate();
  const work = workplaces.repository
    ? `a worktree for each conversation, up to ${capacity} at once, in ${workplaces.worktrees}`
    : "in place, one conversation at a time, with no commits or diffs: this is not a git repository";
  console.log(`
  Chorus daemon ${VERSION}

  Server     ${connection.url}
  Client     ${backend.title} (${location instanceof Error ? "not found" : location})
  Directory  ${workplaces.folder}
  Works      ${work}
  Allows     ${allow}: ${ALLOWED[allow]}
`);
  if (location instanceof Error) say("warning", `${location.message} Until then every turn fails.`);
  if (allow === "all")
    say(
      "warning",
      "With --allow all, any text that the agent reads can make it run any command as this user, with this user's files and credentials. Use a container or a machine that you can afford to lose.",
    );
}

/** A mistyped project would leave the daemon online and idle for ever. */
async function checkProject(connection: Connection, uuid: string): Promise<void> {
  await rest(connection, "GET", `/projects/${uuid}`).catch((error) => {
    if (error instanceof Refusal && error.status === 404) say("warning", `--project ${uuid} names no project.`);
  });
}

/** Runs turns until `signal` is aborted. Rejects when the key is refused, or another daemon takes this one's place. */
export async function runDaemon(options: DaemonOptions, signal: AbortSignal): Promise<void> {
  const { connection, allow, folder, projectUuids } = options;
  const workplaces = await Workplaces.of(folder, dirname(configPath()));
  const daemon: Daemon = { connection, allow, workplaces, backend: BACKENDS[options.backend], agentName: "" };
  const capacity = workplaces.repository ? DEFAULT_CAPACITY : 1;
  const startedAt = new Map<string, number>();

  function onEvent(event: HostEvent): void {
    switch (event.type) {
      case "online":
        say("online", `${event.host.agent.name} is waiting for work.`);
        if (!daemon.agentName) for (const uuid of projectUuids) void checkProject({ ...connection, signal }, uuid);
        daemon.agentName = event.host.agent.name;
        break;
      case "offline":
        say("offline", `${event.error.message} The daemon keeps trying.`);
        break;
      case "started":
        startedAt.set(event.turn.uuid, Date.now());
        sayWakes(event.turn);
        break;
      case "ended":
        sayOutcome(event.turn, event.result, (Date.now() - (startedAt.get(event.turn.uuid) ?? 0)) / 1000);
        startedAt.delete(event.turn.uuid);
    }
  }

  introduce(daemon, capacity);
  const over = new AbortController();
  const tidying = keepTidy(workplaces, over.signal);
  try {
    await runHost({
      connection,
      registration: { client: options.backend, machine: hostname(), directory: folder, capacity },
      projectUuids,
      runTurn: (turn, progress) => runTurn(daemon, turn, progress),
      signal,
      onEvent,
    });
  } finally {
    over.abort();
    await tidying;
  }
}
