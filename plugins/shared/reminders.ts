import { isOneOf, submitsTask, TRIGGERS } from "../../src/contract/triggers.ts";
import { describeCodeReview, type Settings } from "./settings.ts";
import { fill, WORDING } from "./wording.ts";

interface ToolUse {
  /** With or without the client's prefix. */
  tool: string;
  args: Record<string, unknown>;
  /** The text of a result that is not an error. */
  result: string;
  bySubagent?: boolean;
}

interface Result {
  uuid?: string;
  status?: string;
  ideaCompleted?: { uuid: string };
}

function parse({ result, args }: ToolUse): Result {
  // The one trigger that answers in prose.
  if (result.startsWith("Report saved. The task is to_verify.")) {
    return { uuid: String(args.taskUuid), status: "to_verify" };
  }
  try {
    return JSON.parse(result) ?? {};
  } catch {
    return {};
  }
}

function afterLastTask(uuid: string, settings: Settings, bySubagent: boolean): string {
  const { intro, relay, openspec, lite, codeReview, report } = WORDING.ideaCompleted;
  const lines = [
    bySubagent ? relay : intro,
    settings.specMode === "openspec" && openspec,
    lite,
    settings.codeReview && codeReview,
    report,
  ];
  const values = { uuid, prefix: settings.prefix, codeReview: describeCodeReview(settings) };
  return fill(lines.filter(Boolean).join("\n"), values);
}

/** What to tell the model after a tool call, if anything. It reads the result alone, and asks Chorus nothing. */
export function reminderAfter(use: ToolUse, settings: Settings): string | undefined {
  const { tool, args, bySubagent = false } = use;
  if (!isOneOf(Object.values(TRIGGERS).flat(), tool)) return undefined;

  const { uuid, status, ideaCompleted } = parse(use);
  if (!uuid) return undefined;
  if (ideaCompleted) return afterLastTask(ideaCompleted.uuid, settings, bySubagent);
  if (isOneOf(TRIGGERS.proposalSubmitted, tool)) return fill(WORDING.proposalSubmitted, { uuid });
  if (!submitsTask(tool, args) || status !== "to_verify") return undefined;
  return fill(bySubagent ? WORDING.workerSubmitted : WORDING.taskSubmitted, { uuid });
}
