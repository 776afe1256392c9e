import type { Connection } from "../../src/client/connection.ts";
import { rest } from "../../src/client/rest.ts";
import { isOneOf, submitsTask, TRIGGERS } from "../../src/contract/triggers.ts";
import { PATIENCE_MS } from "./chorus.ts";
import { describeCodeReview, type Settings } from "./settings.ts";
import { fill, WORDING } from "./wording.ts";

/** Its reply is prose for the model, and is no error when the status is refused. So Chorus is asked for the task. */
const PROSE_TRIGGER = "chorus_report_work";

interface ToolUse {
  /** With or without the client's prefix. */
  tool: string;
  args: Record<string, unknown>;
  result: string;
  isError?: boolean;
  bySubagent?: boolean;
}

interface Result {
  uuid?: string;
  status?: string;
  ideaCompleted?: { uuid: string };
}

async function outcomeOf({ tool, args, result }: ToolUse, connect: () => Connection): Promise<Result> {
  if (!tool.endsWith(PROSE_TRIGGER) || !submitsTask(tool, args)) return JSON.parse(result);
  const path = `/tasks/${encodeURIComponent(String(args.taskUuid).trim())}`;
  return rest({ ...connect(), timeoutMs: PATIENCE_MS }, "GET", path);
}

function afterLastTask(uuid: string, settings: Settings, bySubagent: boolean): string {
  const { intro, relay, openspec, lite, codeReview, report } = WORDING.ideaCompleted;
  const lines = [
    bySubagent ? relay : intro,
    settings.specMode === "openspec" && openspec,
    lite,
    settings.codeReviewRounds !== undefined && codeReview,
    report,
  ];
  const values = { uuid, prefix: settings.prefix, codeReview: describeCodeReview(settings) };
  return fill(lines.filter(Boolean).join("\n"), values);
}

/** What to tell the model after a tool call, if anything. Never rejects: an outcome that is unknown has no reminder. */
export async function reminderAfter(
  use: ToolUse,
  settings: Settings,
  connect: () => Connection,
): Promise<string | undefined> {
  const { tool, args, isError, bySubagent = false } = use;
  if (isError || !isOneOf(Object.values(TRIGGERS).flat(), tool)) return undefined;

  const { uuid, status, ideaCompleted } = (await outcomeOf(use, connect).catch(() => undefined)) ?? {};
  if (!uuid) return undefined;
  const isProposal = isOneOf(TRIGGERS.proposalSubmitted, tool);
  if (settings.role !== "lead") return isProposal ? fill(WORDING.planner.proposalSubmitted, { uuid }) : undefined;
  if (ideaCompleted) return afterLastTask(ideaCompleted.uuid, settings, bySubagent);
  if (isProposal) return fill(WORDING.proposalSubmitted, { uuid });
  if (!submitsTask(tool, args) || status !== "to_verify") return undefined;
  return fill(bySubagent ? WORDING.workerSubmitted : WORDING.taskSubmitted, { uuid });
}
