import { expect, test } from "vitest";
import { criteriaIn, splitCriteria } from "./sections.ts";

test("the list under a heading becomes criteria, and the text around it stays", () => {
  const text =
    "Why.\n\n## ✅ Acceptance Criteria\nAll of:\n- [x] Totals add up\n  - with tax\n  - [ ] Also refunds\n1. Fast\n\n## Notes\n- [ ] Not one";
  expect(splitCriteria(text)).toEqual({
    description: "Why.\n\n## ✅ Acceptance Criteria\nAll of:\n\n## Notes\n- [ ] Not one",
    criteria: [
      { description: "Totals add up\n- with tax", ticked: true },
      { description: "Also refunds" },
      { description: "Fast" },
    ],
  });
});

test.each(["**Acceptance criteria:**", "Definition of done:", "受け入れ基準："])(
  "%s has the list after it",
  (label) => {
    expect(splitCriteria(`${label}\r\n\r\n* Works\r\n\r\nLater:\r\n- Not one`)).toEqual({
      description: "Later:\n- Not one",
      criteria: [{ description: "Works" }],
    });
  },
);

test.each(["```\n## Acceptance criteria\n- Example\n```", "## Acceptance criteria\n\n_No response_"])(
  "code and prose are left as they are (%#)",
  (text) => expect(splitCriteria(text)).toEqual({ description: text, criteria: [] }),
);

test("a field of criteria is split only if it is all a list", () => {
  expect(criteriaIn("- One\n- [1](https://example.com/two)")).toEqual([
    { description: "One" },
    { description: "[1](https://example.com/two)" },
  ]);
  expect(criteriaIn("Either:\n- One\n- Two")).toEqual([{ description: "Either:\n- One\n- Two" }]);
  expect(criteriaIn(" ")).toEqual([]);
});
