import type { TaskStatus } from "../../../../src/contract/vocabulary.ts";

export const COLUMNS = ["todo", "in_progress", "to_verify", "done"] as const;
export type ColumnName = (typeof COLUMNS)[number];

/** The first status stands for its column. */
export const STATUSES: Record<ColumnName, [TaskStatus, ...TaskStatus[]]> = {
  todo: ["open", "assigned"],
  in_progress: ["in_progress"],
  to_verify: ["to_verify"],
  done: ["done", "closed"],
};

/** Closed tasks share the last column, and are counted apart. */
export const COUNTED: Record<ColumnName, TaskStatus[]> = { ...STATUSES, done: ["done"] };
