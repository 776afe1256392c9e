/** The second MCP server, which carries the reviewers' own key. */
export const REVIEWER_SERVER = "chorus-reviewer";

/** All that a reviewer may call with the agent's own key. */
export const REVIEWING_TOOLS = [
  "chorus_add_comment",
  "chorus_get_activity",
  "chorus_get_comments",
  "chorus_get_diff",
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
  "chorus_read_more",
  "chorus_search",
];

/** With a key of its own it also verifies, since its caller may lack the permission, or be barred by the policy. */
export const REVIEWING_AND_DECIDING_TOOLS = [...REVIEWING_TOOLS, "chorus_review_task"];

/** For Codex, which reads files with its shell. A reviewer's instructions say this, and so does the guard's refusal. */
export const REVIEWER_SHELL_RULE =
  "A reviewer's shell only reads: one cat, head, tail, nl, wc, ls or grep at a time, with no pipe, redirection or wildcard.";
