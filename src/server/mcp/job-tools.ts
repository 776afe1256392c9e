import type { Tool } from "@modelcontextprotocol/server";
import { RUN_CHECKS_TOOL } from "../../contract/delivery.ts";
import { READ_MORE_TOOL } from "../../contract/replies.ts";
import type { JobScope } from "../../core/caller.ts";
import type { PlainSchema } from "./schemas.ts";
import { annotationsOf, TOOLS } from "./tools.ts";

/** What a job's key lists. A client reads this before every task, so it has no tool or field that a job can do without. */

const LISTED: Record<"build" | JobScope["subject"]["type"], string[]> = {
  build: [
    "chorus_finish_task",
    "chorus_report_work",
    "chorus_add_comment",
    "chorus_ask",
    "chorus_release_task",
    "chorus_create_tasks",
    "chorus_get_task_context",
    "chorus_get_document",
  ],
  task: [
    "chorus_review_task",
    "chorus_add_comment",
    "chorus_get_task_context",
    "chorus_get_diff",
    "chorus_get_comments",
    "chorus_get_document",
  ],
  proposal: [
    "chorus_add_comment",
    "chorus_get_proposal",
    "chorus_get_idea",
    "chorus_get_elaboration",
    "chorus_get_comments",
    "chorus_get_document",
  ],
  idea: [
    "chorus_add_comment",
    "chorus_get_idea",
    "chorus_get_proposal",
    "chorus_get_task_context",
    "chorus_get_comments",
    "chorus_get_document",
  ],
};

/** Fields of the tools that write. The key or the daemon supplies these, or a job has no use for them. They are still accepted. */
const UNLISTED = new Set([
  ...["sessionUuid", "attempt", "round", "requestId", "commit", "prUrl", "diff"],
  ...["references", "priority", "storyPoints", "draftUuid", "dependsOnDraftUuids"],
]);

const WORDED_FOR_WORKERS: Record<string, string> = {
  chorus_finish_task:
    "Submit your worktree as the task's work. Each required criterion that has no check must be passed, with evidence.",
  chorus_report_work: "Post your progress on long work, or why you give up. The next worker reads it.",
  chorus_ask: "Ask a person what only they can tell you, then end your turn. Their answer resumes this session.",
  chorus_add_comment: "Post a Markdown comment on your task.",
  chorus_create_tasks: "Create a follow-up task, for work that is not part of yours.",
};

/** The daemon's relay answers it, since the checks run on that machine. */
const RUN_CHECKS: Tool = {
  name: RUN_CHECKS_TOOL,
  description:
    "Run the repository's checks and your criteria's checks on your worktree as it is now. If they are still running, call again.",
  inputSchema: { type: "object", properties: {} },
  // It may install packages, and rewrite a lock file.
  annotations: { ...annotationsOf({ effect: "overwrite" }), openWorldHint: true },
};

function slim(schema: PlainSchema, unlisted: ReadonlySet<string>): PlainSchema {
  const { items, properties } = schema;
  const kept = Object.entries(properties ?? {}).filter(([name]) => !unlisted.has(name));
  return {
    ...schema,
    ...(items && { items: slim(items, unlisted) }),
    ...(properties && { properties: Object.fromEntries(kept.map(([name, field]) => [name, slim(field, unlisted)])) }),
  };
}

export function toolsListedForJob({ kind, subject }: JobScope): Tool[] {
  const isBuild = kind === "build";
  const unlisted = isBuild ? new Set([...UNLISTED, "status"]) : UNLISTED;
  const tools = [...LISTED[isBuild ? kind : subject.type], READ_MORE_TOOL].flatMap((name) => {
    const tool = TOOLS.get(name)?.definition;
    if (!tool) return [];
    if (tool.annotations?.readOnlyHint) return tool;
    const description = (isBuild && WORDED_FOR_WORKERS[name]) || tool.description;
    // This key's comment is a verdict, which decides the task as chorus_review_task does.
    const decides = !isBuild && subject.type === "task";
    return {
      ...tool,
      ...(decides && { annotations: annotationsOf({ effect: "overwrite" }) }),
      description,
      inputSchema: slim(tool.inputSchema as PlainSchema, unlisted) as Tool["inputSchema"],
    };
  });
  return isBuild ? [RUN_CHECKS, ...tools] : tools;
}
