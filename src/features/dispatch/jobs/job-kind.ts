import type { Insertable } from "kysely";
import type { Job } from "../../../contract/delivery.ts";
import type { Interruption } from "../../../contract/host-protocol.ts";
import type { Policy } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import type { RowOf, Tables } from "../../../db/tables.ts";

export type ConversationRow = RowOf<"conversations">;
export type Host = RowOf<"hosts">;

export interface LockedTurn extends RowOf<"turns"> {
  agentUuid: string;
  /** What its conversation is on. */
  entityUuid: string;
  /** The database's clock. */
  now: string;
}

export interface LinkedProject {
  uuid: string;
  name: string;
  prefix: string;
  base: string;
  policy: Policy;
}

export type WaitingWork =
  "build" | "check" | "roundReview" | "proposalReview" | "ideaReview" | "merge" | "specs" | "ship";

/** The repository that a host works in, with the projects whose work it takes there. */
export interface Site {
  repositoryUuid: string;
  clone: string;
  projects: LinkedProject[];
  /** The uuids of those whose branches this clone keeps on a remote. */
  sharing: string[];
  /** What may be waiting. While the repository is held only shipping does, which may be what mends it. */
  waiting: WaitingWork[];
  goOn: boolean;
}

export interface TurnPlan extends Pick<Insertable<Tables["turns"]>, "automatic" | "wakes" | "prompt" | "chainUuid"> {
  /** The caller's, on the job's subject. It is locked. */
  conversation: ConversationRow;
  /** Of the turns with one key, only one runs at a time in a company. */
  exclusionKey: string;
  /** For a host that has named its kinds of job. */
  job: Job | undefined;
  /** The tasks that the agent holds already, and that the turn works on from its start. */
  taskUuids: string[];
}

export interface TurnEnding {
  turn: LockedTurn;
  /** Null when its work is done. */
  reason: Interruption | null;
  /** Whether it still held tasks, which now wait for the agent. */
  leftTasks: boolean;
}

/** All that is particular to one kind of job. The caller is always the host's agent. */
export interface JobKind {
  /** Picks the next job that this host can run, and does what starting it takes. `site` is unset without a repository. */
  take(context: Context, host: Host, site: Site | undefined): Promise<TurnPlan | undefined>;
  /** The calling agent's conversation, locked, for the job that it would take next if it could start a model. */
  nextInLine?(context: Context, host: Host, site: Site): Promise<ConversationRow | undefined>;
  /** Whether a running turn has lost its purpose, as when a person has decided first. */
  isNeedless?(context: Context, turn: LockedTurn): Promise<boolean>;
  /** For a turn that ends well, before its conversation is locked: deals with a result that it has failed to give. */
  settle?(context: Context, turn: LockedTurn): Promise<void>;
  /** Deals with whatever the turn has left undone. `conversation` is locked. */
  end?(context: Context, conversation: ConversationRow, ending: TurnEnding): Promise<void>;
}
