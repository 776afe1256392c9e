import type { Expression, Insertable } from "kysely";
import type { Interruption } from "../../../contract/host-protocol.ts";
import type { Context } from "../../../core/operation.ts";
import type { RowOf, Tables } from "../../../db/tables.ts";

export type Job = RowOf<"jobs">;
export type Host = RowOf<"hosts">;

export interface LockedTurn extends RowOf<"turns"> {
  agentUuid: string;
  /** The database's clock. */
  now: string;
}

/** What a job's turn is given, and the conversation that shows it to the agent's owner. */
export interface TurnPlan
  extends Pick<Insertable<Tables["turns"]>, "conversationUuid" | "number" | "automatic" | "wakes" | "prompt"> {
  /** The tasks that the agent holds already, and that the turn works on from its start. */
  taskUuids: string[];
  /** Keeps the job in the queue, for another turn after this one. */
  hasMore: boolean;
}

export interface TurnEnding {
  /** Null when its work is done. */
  reason: Interruption | null;
  error: string | null;
  /** Whether it still held tasks, which now wait for the agent. */
  leftTasks: boolean;
}

/** All that is particular to one kind of job. The caller is always the job's agent. */
export interface JobKind {
  /** Takes out of the queue the agent's jobs that are no longer wanted. */
  dropStale(context: Context): Promise<void>;
  /** For a query over `jobs`: since when the job has been ready for this host, or null if it is not. */
  readySince(host: Host): Expression<string | null>;
  /** Runs with the job locked. With no plan, the job stays in the queue and the host is offered the next one. */
  start(context: Context, job: Job, turnUuid: string): Promise<TurnPlan | undefined>;
  /** Runs with the turn locked. Returns whether its work will run again without anyone's say. */
  end(context: Context, turn: LockedTurn, ending: TurnEnding): Promise<boolean>;
}
