import { expect, test } from "vitest";
import { type CheckResult, summaryOf } from "./delivery.ts";
import { outputIn, passEvidence, passerIn } from "./evidence.ts";

test("the author of a cited pass is read back, and a reviewer's own words are not taken for one", () => {
  const cited = passEvidence("VERDICT: PASS WITH NOTES", "Lin (QA)", "11111111-1111-4111-8111-111111111111");
  expect([passerIn(cited), passerIn(`${cited}\nBut see below.`), passerIn("VERDICT: PASS by me")]).toEqual([
    "Lin (QA)",
    undefined,
    undefined,
  ]);
});

test.each(["npm test", "cd web\nnpm test"])("a check's evidence loses only its first sentence: %j", (command) => {
  const summary = summaryOf({ name: "Refunds", command, status: "failed", exitCode: 1, flaky: true } as CheckResult);
  expect(outputIn(`${summary}\n1 failed\n2 passed`, command)).toBe("1 failed\n2 passed");
  expect(outputIn(summary, command)).toBe("");
  expect(outputIn("I ran it twice.\nIt passes.", command)).toBe("I ran it twice.\nIt passes.");
});
