import { REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS } from "../../src/contract/reviewers.ts";
import { WORDING } from "./wording.ts";

/** A plain or quoted piece of a command, in which the shell expands and runs nothing. */
const INERT = /[\p{L}\p{N} _./:=,@%+-]|'[^']*'|"[^"$`\\]*"/u.source;
const READING_COMMAND = new RegExp(`^(?:cat|head|tail|nl|wc|ls|grep)(?: (?:${INERT})*)?$`, "u");

interface ToolRequest {
  tool: string;
  args: Record<string, unknown>;
  /** The type of the subagent that asks. */
  kind?: string;
}

export function isReviewer(kind: string | undefined): boolean {
  return /chorus-\w+-reviewer$/.test(kind ?? "");
}

/**
 * Why a call is refused, if it is. Codex offers every tool to every agent, and does not enforce an agent's
 * `sandbox_mode`. So this keeps the reviewers' key to the reviewers, and them to reading.
 */
export function refusalOf({ tool, args, kind }: ToolRequest): string | undefined {
  const usesReviewerKey = /^mcp__chorus[-_]reviewer__/.test(tool);
  if (!isReviewer(kind)) return usesReviewerKey ? WORDING.reviewersOnly : undefined;
  // Codex reads files with its shell.
  if (tool === "Bash") return READING_COMMAND.test(String(args.command)) ? undefined : WORDING.reviewerShell;
  const allowed = usesReviewerKey ? REVIEWING_AND_DECIDING_TOOLS : REVIEWING_TOOLS;
  return allowed.some((name) => tool.endsWith(`__${name}`)) ? undefined : WORDING.reviewerReadsOnly;
}
