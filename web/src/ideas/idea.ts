import type { Result } from "../api/types.ts";

export type Idea = Result<"getIdea">;
export type BadgeHint = Idea["badgeHint"];
export type Relative = Pick<Idea, "uuid" | "key" | "title">;
export type Round = Result<"getElaboration">["rounds"][number];
export type Question = Round["questions"][number];
