import type { Verdict } from "../../contract/vocabulary.ts";
import { markdownLines } from "../../core/markdown.ts";

/** Emphasis marks are spaces by now. Heading and list marks may lead; a quotation's `>` may not. */
const VERDICT_LINE =
  /^(?:[\s#+•-]|\d{1,9}[.)]|\[[ x]\])*verdict\s*:[\s`]*(pass\s+with\s+notes|pass|fail)(?:ed)?\b(.*)/is;

/** What follows the first word when a line only lists the choices, as in "PASS, PASS WITH NOTES or FAIL". */
const OTHER_CHOICES = /^(?:(?:[\s`/|,]|or\b)+(?:pass\s+with\s+notes|pass|fail)\b)+[\s`.]*(?:$|\()/i;

/** The verdict of a comment: its last `VERDICT:` line outside code and quotations. A template is none. */
export function parseVerdict(markdown: string): Verdict | null {
  for (const { text, isCode } of markdownLines(markdown).reverse()) {
    const [, words, rest = ""] = VERDICT_LINE.exec(text.replace(/[*_]/g, " ")) ?? [];
    if (isCode || !words || OTHER_CHOICES.test(rest)) continue;
    const word = words.toLowerCase();
    return word === "pass" || word === "fail" ? word : "pass_with_notes";
  }
  return null;
}

export function verdictLine(verdict: Verdict): string {
  return `VERDICT: ${verdict.replaceAll("_", " ").toUpperCase()}`;
}
