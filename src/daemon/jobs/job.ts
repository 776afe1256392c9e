import type { Connection } from "../../client/connection.ts";
import type { Job, JobKindName } from "../../contract/delivery.ts";
import type { Turn, TurnEnd } from "../../contract/host-protocol.ts";
import type { Progress } from "../../host/running-turn.ts";
import type { Watcher } from "../checks/commands.ts";
import type { Base } from "../checks/settings.ts";
import type { Allow } from "../choices.ts";
import type { Backend } from "../clients/backend.ts";
import type { Clone } from "../clone.ts";
import { type Announce, IdeaBranch } from "../git/idea-branch.ts";
import { Remote } from "../git/remote.ts";

/** One of the daemon's hosts: one of its agent's, or of its reviewer's. */
export interface Seat {
  connection: Connection;
  backend: Backend;
  model: string | undefined;
  /** Whether it takes such jobs only while another host is at a usage limit. */
  standsInFor(kind: JobKindName): boolean;
  allow: Allow;
  agentName: string;
  /** Hides the secrets that the daemon knows, also those that a client was not given: it may find them in a file. */
  mask(text: string): string;
  /** Calls a route under `hosts/:hostUuid`, again and again while the server is out of reach. */
  post<Data>(route: string, body: object, giveUp: AbortSignal): Promise<Data>;
}

/** A job while it runs. */
export interface Run<Kind extends Job = Job> {
  seat: Seat;
  clone: Clone;
  turn: Turn;
  job: Kind;
  progress: Progress;
}

export const DONE: TurnEnd = { outcome: "done" };

export function watcherOf({ progress }: Run): Watcher {
  return { signal: progress.signal, output: (entry) => progress.output(entry) };
}

export function notice({ progress }: Pick<Run, "progress">, text: string): void {
  progress.output({ type: "notice", text });
}

export function ideaBranchOf(
  { seat, clone }: Pick<Run, "seat" | "clone">,
  name: string,
  signal: AbortSignal,
): IdeaBranch {
  const announce: Announce = async (landing) =>
    (await seat.post<{ accepted: boolean }>("merges", landing, signal)).accepted;
  return new IdeaBranch(clone.repository, name, announce, signal);
}

export function remoteOf({ clone, progress }: Pick<Run, "clone" | "progress">, base: Base): Remote | undefined {
  return Remote.sharing(clone.repository, base, progress.signal);
}

/**
 * The commit that a round names, if this clone or its remote has it. Its worker chose the text, which could otherwise
 * name a branch.
 */
export async function findNamedCommit(run: Run, base: Base, text: string | null): Promise<string | undefined> {
  const { clone } = run;
  if (!text || !/^[0-9a-f]{7,64}$/i.test(text)) return undefined;
  if (text.length === base.commit.length) await remoteOf(run, base)?.obtain(text.toLowerCase());
  const commit = await clone.repository.commits.find(text);
  return commit?.startsWith(text.toLowerCase()) ? commit : undefined;
}
