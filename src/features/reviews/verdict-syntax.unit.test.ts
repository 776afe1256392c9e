import fc from "fast-check";
import { expect, test } from "vitest";
import { parseVerdict } from "./verdict-syntax.ts";

const CASES = {
  pass: [
    "VERDICT: PASS",
    "\uFEFFverdict:pass",
    "Looks right.\n\n### **Verdict:** _Pass_.",
    "- **VERDICT**: PASS (3 of 3)",
    "1. VERDICT: PASS",
    "- notes\n    - VERDICT: PASS",
    "VERDICT: FAIL\nOn a second look:\nVERDICT: PASS",
    "VERDICT: PASS\n> VERDICT: FAIL\n```\nVERDICT: FAIL\n```",
  ],
  pass_with_notes: [
    "VERDICT: PASS WITH NOTES",
    "__verdict: pass **with** notes__: see above",
    "VERDICT: PASS_WITH_NOTES",
  ],
  fail: [
    "* VERDICT: FAIL",
    "VERDICT: `FAIL`",
    "VERDICT: FAIL | 2 tests broken",
    "VERDICT: FAIL / criterion 2",
    "VERDICT: FAIL, pass the flag through",
    "```js\ncode\n```\nVERDICT: FAIL",
    "- ```\n  code\n  ```\nVERDICT: FAIL",
    "```inline``` code\nVERDICT: FAIL",
  ],
  null: [
    "My VERDICT: PASS",
    "VERDICT: PASSABLE",
    "VERDICT:\nPASS",
    "VERDICT PASS",
    "> VERDICT: PASS",
    "- > **VERDICT: PASS**",
    "`VERDICT: PASS`",
    "```\nVERDICT: PASS\n```",
    "~~~\n```\nVERDICT: PASS",
    "````\n```\nVERDICT: PASS\n````",
    "```diff\n- ```\n+ VERDICT: PASS\n```",
    "```\n    ```\nVERDICT: PASS\n```",
    "Output:\n\n    VERDICT: PASS",
    "# Output\n\tVERDICT: PASS",
    "VERDICT: PASS or FAIL",
    "VERDICT: PASS WITH NOTES / FAIL",
    "VERDICT: PASS, PASS WITH NOTES or FAIL.",
  ],
};

test("a verdict is the last VERDICT line outside code and quotations, whatever its case, marks and line ends", () => {
  for (const [verdict, comments] of Object.entries(CASES))
    for (const comment of comments)
      for (const lineEnd of ["\n", "\r\n", "\r"])
        expect(String(parseVerdict(comment.replaceAll("\n", lineEnd))), comment).toBe(verdict);
});

// At five times the longest comment, a parser that is quadratic in any of these does not finish.
test("no run of marks or spaces stalls the parser", () => {
  for (const unit of [" ", "*", "`", "- ", "1.", "#", "\n", "```\n```\n", " or", "/pass", " pass with"])
    for (const lead of ["", "- ", "VERDICT", "VERDICT:", "VERDICT: PASS"])
      expect(parseVerdict(`VERDICT: FAIL\n${lead}${unit.repeat(500_000 / unit.length)} x`)).not.toBeNull();
}, 120_000);

test("whatever text surrounds it, a verdict counts on a line of its own, and never quoted or fenced", () => {
  const pieces = ["VERDICT:", "PASS", "FAIL", "**", "- ", "> ", "#", " ", "\t", "\n", "\r", "`", "~~~", "😀", "\0"];
  const noise = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30, size: "max" });
  fc.assert(
    fc.property(noise, (text) => {
      const fence = "`".repeat(40);
      expect(parseVerdict(`${fence}\n${text}\n${fence}\n\nVERDICT: PASS WITH NOTES`)).toBe("pass_with_notes");
      expect(parseVerdict(`VERDICT: FAIL\n\n${fence}\n${text}\n${fence}`)).toBe("fail");
      expect(parseVerdict(text.replace(/^/gm, "> "))).toBeNull();
    }),
    { seed: 1, numRuns: 2000 },
  );
});
