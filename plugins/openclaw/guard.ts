import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS } from "../../src/contract/reviewers.ts";
import { WORDING } from "../shared/wording.ts";
import type { ToolCall } from "./api.ts";

/** In a subagent's task, this makes it read-only. */
export const REVIEWER_MARKER = /\[chorus-reviewer:(task|proposal|code)\]/i;

/** For the gateways, where a reviewer is an ordinary subagent and a turn has no process of its own to end. */
export const GUARD_WORDING = {
  useReviewerServer: `A reviewer has a key of its own. Call this tool on the server named ${REVIEWER_SERVER}.`,
  turnIsOver: "Chorus has ended this turn, so stop here. To go on, resume or instruct the conversation in Chorus.",
  nobodyAnswers:
    "Chorus started this turn, so nobody is here to answer. Ask about your task with chorus_ask, or about anything else in a Chorus comment, and then end your turn.",
};

const READING_TOOLS = ["read", "ls", "tool_search", "tool_describe"];
/** These only call other tools, and each of those calls is judged in its turn. */
const RELAYING_TOOLS = ["tool_call", "tool_search_code", "wait"];

const CHORUS_TOOL = new RegExp(`^(chorus|${REVIEWER_SERVER})__(chorus_\\w+)$`);

/** Each would wait 15 minutes for a person. */
function asksPerson({ toolName, params }: ToolCall): boolean {
  return toolName === "ask_user" || (toolName === "secrets" && params.action === "request");
}

/** Why a call is refused, if it is. A reviewer's tools are an allow-list, so a tool that we never heard of is barred. */
export function refusalOf(
  call: ToolCall,
  { isReviewer, hasReviewerKey, isInTurn }: Record<"isReviewer" | "hasReviewerKey" | "isInTurn", boolean>,
): string | undefined {
  if (isInTurn && asksPerson(call)) return GUARD_WORDING.nobodyAnswers;
  const { toolName, toolKind } = call;
  const [, server, tool = ""] = CHORUS_TOOL.exec(toolName) ?? [];
  if (!isReviewer) return server === REVIEWER_SERVER ? WORDING.reviewersOnly : undefined;

  if (!server) {
    const isAllowed = [...READING_TOOLS, ...RELAYING_TOOLS].includes(toolName) || toolKind === "code_mode_exec";
    return isAllowed ? undefined : WORDING.reviewerReadsOnly;
  }
  if (!(hasReviewerKey ? REVIEWING_AND_DECIDING_TOOLS : REVIEWING_TOOLS).includes(tool))
    return WORDING.reviewerReadsOnly;
  return hasReviewerKey && server !== REVIEWER_SERVER ? GUARD_WORDING.useReviewerServer : undefined;
}
