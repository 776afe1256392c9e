import type { Input, Result, Row } from "../api/types.ts";

export type Task = Result<"getTask">;
export type Criterion = Task["acceptanceCriteriaItems"][number];
export type CriterionText = Pick<Criterion, "description" | "required"> & { check?: string | null };
export type Card = Row<"listTaskCards">;
export type History = Result<"getTaskHistory">;
export type Round = History["rounds"][number];
export type Attempt = History["attempts"][number];

/** The tasks that the board, the list and the graph show. */
export type Scope = Input<"getTaskTotals">;

/** What a move needs to know. `round` is the one that the person was looking at. */
export type Movable = Pick<Card, "uuid" | "title" | "status" | "round" | "assignee" | "attempt" | "step"> & {
  importedDone?: boolean;
};
