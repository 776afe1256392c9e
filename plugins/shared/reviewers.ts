import { readFileSync } from "node:fs";
import { join } from "node:path";

/** In a built plugin. The reviewers take a client's format only later, when it is known whose key they use. */
export const REVIEWERS_FILE = "reviewers.json";

export interface Reviewer {
  name: string;
  description: string;
  body: string;
}

/** The second MCP server, which carries the reviewers' own key. */
export const REVIEWER_SERVER = "chorus-reviewer";

/** All that a reviewer may call with the agent's own key. */
export const REVIEWING_TOOLS = [
  "chorus_add_comment",
  "chorus_get_activity",
  "chorus_get_comments",
  "chorus_get_document",
  "chorus_get_documents",
  "chorus_get_elaboration",
  "chorus_get_idea",
  "chorus_get_project",
  "chorus_get_proposal",
  "chorus_get_proposals",
  "chorus_get_task",
  "chorus_get_task_context",
  "chorus_list_tasks",
  "chorus_search",
];

/** With a key of its own it also verifies, since its caller may lack the permission, or be barred by the policy. */
export const REVIEWING_AND_DECIDING_TOOLS = [...REVIEWING_TOOLS, "chorus_review_task"];

export function isReviewer(kind: string | undefined): boolean {
  return /chorus-\w+-reviewer$/.test(kind ?? "");
}

export function readReviewers(folder: string): Reviewer[] {
  return JSON.parse(readFileSync(join(folder, REVIEWERS_FILE), "utf8"));
}
