import type { Expression, Insertable } from "kysely";
import type { Interruption } from "../../../contract/host-protocol.ts";
import type { Context } from "../../../core/operation.ts";
import type { RowOf, Tables } from "../../../db/tables.ts";

export type ConversationRow = RowOf<"conversations">;
export type Host = RowOf<"hosts">;

export interface LockedTurn extends RowOf<"turns"> {
  agentUuid: string;
  /** The database's clock. */
  now: string;
}

export interface TurnPlan extends Pick<Insertable<Tables["turns"]>, "automatic" | "wakes" | "prompt"> {
  /** The tasks that the agent holds already, and that the turn works on from its start. */
  taskUuids: string[];
  /** Keeps the job in the queue, for another turn after this one. */
  hasMore: boolean;
}

export interface TurnEnding {
  turn: LockedTurn;
  /** Null when its work is done. */
  reason: Interruption | null;
  /** Whether it still held tasks, which now wait for the agent. */
  leftTasks: boolean;
}

/**
 * All that is particular to one kind of job. The caller is always the job's agent. `conversation` is that agent's on
 * the job's subject, and is locked.
 */
export interface JobKind {
  /** Takes out of the queue the agent's jobs that are no longer wanted. */
  dropStale(context: Context): Promise<void>;
  /** For a query over `jobs` and their `conversations`: since when the job has been ready for this host, or null. */
  readySince(host: Host): Expression<string | null>;
  /** With no plan, the job stays in the queue and the host is offered the next one. */
  start(context: Context, conversation: ConversationRow): Promise<TurnPlan | undefined>;
  /** Queues again whatever the turn has left undone. */
  end(context: Context, conversation: ConversationRow, ending: TurnEnding): Promise<void>;
}
