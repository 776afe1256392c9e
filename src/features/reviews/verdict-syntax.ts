import { markdownLines } from "../../core/markdown.ts";
import type { Verdict } from "../../db/vocabulary.ts";

/** Emphasis marks are spaces by now. Heading and list marks may lead; a quotation's `>` may not. */
const VERDICT_LINE =
  /^(?:[\s#+•-]|\d{1,9}[.)]|\[[ x]\])*verdict\s*:\s*(pass\s+with\s+notes|pass|fail)(?:ed)?\b(?!\s*(?:[/|]|or\b))/i;

/** The verdict of a comment: its last `VERDICT:` line outside code and quotations. "PASS or FAIL" is a template, and none. */
export function parseVerdict(markdown: string): Verdict | null {
  for (const { text, isCode } of markdownLines(markdown).reverse()) {
    const word = isCode ? undefined : VERDICT_LINE.exec(text.replace(/[*_]/g, " "))?.[1]?.toLowerCase();
    if (word) return word === "pass" || word === "fail" ? word : "pass_with_notes";
  }
  return null;
}

export function verdictLine(verdict: Verdict): string {
  return `VERDICT: ${verdict.replaceAll("_", " ").toUpperCase()}`;
}
