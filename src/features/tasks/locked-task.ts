import type { TaskTarget } from "../../contract/events.ts";
import type { Policy } from "../../contract/vocabulary.ts";
import type { RowOf } from "../../db/tables.ts";
import { targetOf } from "../targets.ts";

export type Attempt = Omit<RowOf<"attempts">, "companyUuid" | "taskUuid">;

/** A task under its row lock, which also guards its attempts, check-ins, criteria and rounds. */
export interface LockedTask extends RowOf<"tasks"> {
  /** Oldest first. */
  attempts: Attempt[];
  /** When each session that is checked in did so. */
  checkins: Map<string, string>;
  readonly policy: Policy;
  /** Of its project. */
  readonly repositoryUuid: string | null;
  /** The database's clock, which all replicas share. */
  readonly now: string;
}

export function taskTarget(task: Omit<TaskTarget, "type">): TaskTarget {
  return { ...targetOf("task", task), proposalUuid: task.proposalUuid };
}

export function secondsAfterNow(task: LockedTask, seconds: number): string {
  return new Date(Date.parse(task.now) + seconds * 1000).toISOString();
}
