import fc from "fast-check";
import { expect, test } from "vitest";
import { readFiles } from "../../../test/support/backlog-files.ts";
import { findLoops } from "../../contract/graph.ts";

const read = (text) => readFiles({ "cart/tasks.md": text });
const waits = (text) => read(text).items.map(({ id, dependsOn }) => [id, ...dependsOn].join(" "));

const SPEC_KIT = `---
description: A template
---
# Tasks: Cart
<!--
- [ ] T000 A sample
-->
## Phase 1: Setup
- [ ] T001 Create the project
- [ ] T002 [P] Add the linter
- [ ] **T003** [P] Add the test runner

---
## Phase 2: Checkout (Priority: P1)
**Goal**: People can pay.
### Tests
- [ ] T004 [P] [US1] Test cards
### Code
- [ ] T005 [P] [US1] Add the model
- [ ] T006 [US1] Add the service (depends on T001, T003-T004)

**Checkpoint**: It works.
## Validation Checklist
- [ ] Every task names a file
## Example
~~~
- [ ] T007 Not a task
~~~
`;

test("Spec Kit: phases and tasks wait in order, [P] tasks run side by side, and what is no task is named", () => {
  expect(waits(SPEC_KIT)).toEqual([
    "T001",
    "T002 T001",
    "T003 T001",
    "T004 T002 T003",
    "T005 T004",
    "T006 T005 T001 T003 T004",
  ]);
  const { byId, said } = read(SPEC_KIT);
  expect(byId.T003).toMatchObject({ title: "Add the test runner", list: "cart", priority: undefined });
  expect(byId.T005).toMatchObject({
    title: "Add the model",
    priority: "high",
    description: expect.stringMatching(/^## Code\n\n\*\*Checkpoint\*\*: It works\..*People can pay\./s),
    details: [
      ["File", "cart/tasks.md"],
      ["Section", "Tasks: Cart > Phase 2: Checkout (Priority: P1) > Code"],
      ["Story", "US1"],
    ],
  });
  expect(said).toEqual([
    "order_is_dependency 1",
    'sections_skipped cart/tasks.md "Validation Checklist" (23), "Example" (25)',
    "examples_skipped cart/tasks.md 6, 27",
  ]);
});

test("Kiro: numbers nest without indentation, and each mark has its status", () => {
  const { items, said } = read(`- [-] 1. Cart
- [x] 1.1 Model
  - Keep prices in cents
  - _Requirements: 1.2_
- [ ]* 1.2 Tests
  - Acceptance criteria:
    - [ ] Cover rounding
  - [?] Ask about tax
- [ ] 2. ~~Coupons~~
- [ ] 10. Pay
  by card
- [a guide](./guide.md)
`);
  expect(items).toMatchObject([
    { id: "1", status: "open", parent: undefined },
    { id: "1.1", status: "done", parent: "1", description: expect.stringMatching(/^- Keep .*\n- _Requirements/) },
    { id: "1.2", title: "Tests", parent: "1", criteria: [{ description: "Cover rounding" }] },
    { id: "line 8", title: "Ask about tax", parent: "1.2" },
    { id: "2", status: "closed" },
    { id: "10", title: "Pay by card", parent: undefined, dependsOn: ["1"] },
  ]);
  expect(said).toEqual(["order_is_dependency 1", "put_off optional 1", "unknown_status [?] 1", "struck_out 1"]);
});

test("full-width marks and numbers count, and the text keeps its own", () => {
  const text =
    "＃　計画\n－　［ｘ］　１．　基盤（ＡＰＩ）\n　　- [　] １．１　（Ｐ）設定\n- [ ] 2. 認証（依存：１．１）\n- [ ] 3 回まで再試行";
  expect(read(text).items).toMatchObject([
    { id: "1", title: "基盤（ＡＰＩ）", status: "done" },
    { id: "1.1", title: "設定", parent: "1", status: "open" },
    { id: "2", dependsOn: ["1.1"] },
    { id: "line 5", title: "3 回まで再試行" },
  ]);
});

test("OpenSpec: each change is a list, and an archived one has nothing left to build", () => {
  const text = "## 1. Writer\n- [x] 1.1 Rows\n- [ ] 1.2 Quotes\n## 2. Button\n1. [ ] 2.1 Add it";
  const { items } = readFiles({ "changes/add-csv/tasks.md": text, "changes/archive/2026-01-05-old/tasks.md": text });
  expect(items.map(({ list, id, status, dependsOn }) => [list, id, status, ...dependsOn].join(" "))).toEqual([
    "add-csv 1.1 done",
    "add-csv 1.2 open",
    "add-csv 2.1 open 1.2",
    "2026-01-05-old 1.1 done",
    "2026-01-05-old 1.2 closed",
    "2026-01-05-old 2.1 closed",
  ]);
});

test.each([
  ["a finished task is passed over", "- [ ] 1. A\n- [x] 2. B\n- [ ] 3. C", ["1", "2", "3 1"]],
  ["so is a finished parent", "- [ ] 1. A\n- [x] 2. B\n- [ ] 2.1 C\n- [ ] 3. D", ["1", "2", "2.1 1", "3 2.1"]],
  ["a stated link outranks the order", "- [ ] 1. A (depends on 3)\n- [ ] 2. B\n- [ ] 3. C", ["1 3", "2", "3 2"]],
  ["a number in prose is no link", "- [ ] 1. It depends on 2 services\n- [ ] 2. B", ["1", "2 1"]],
  ["criteria of the plan are no tasks", "- [ ] T1 A\n## Completion Criteria\n- [ ] All are ticked", ["T1"]],
  ["a label may come twice", "# A\n- [ ] 1. A\n# B\n- [ ] 1. B", ["1", "1 (line 4) 1"]],
  ["a fence that is never closed hides nothing", "- [ ] 1. A\n```\n- [ ] 2. B", ["1", "2 1"]],
])("%s", (_, text, expected) => expect(waits(text)).toEqual(expected));

test("two large parallel phases take few links, and long prose is not repeated", () => {
  const phase = `## Phase\n${"word ".repeat(500)}\n${"- [ ] [P] Task\n".repeat(200)}`;
  const { items } = read(phase + phase);
  expect(items.flatMap(({ dependsOn }) => dependsOn)).toHaveLength(200 + 199);
  expect(items.filter(({ description }) => description)).toHaveLength(2);
});

test("the order never adds a cycle to what the file states", () => {
  const task = fc.record({ depth: fc.nat(2), done: fc.boolean(), isParallel: fc.boolean(), on: fc.nat(24) });
  fc.assert(
    fc.property(fc.array(task, { minLength: 1, maxLength: 8 }), (tasks) => {
      const lines = tasks.map(
        ({ depth, done, isParallel, on }, index) =>
          `${"  ".repeat(depth)}- [${done ? "x" : " "}] T${index} ${isParallel ? "[P]" : ""} Do (depends on T${on})`,
      );
      const { items, byId } = read(lines.join("\n"));
      const hasLoop = (own): boolean => {
        const inherited = (item) => (item ? [...own(item), ...inherited(byId[item.parent])] : []);
        const children = ({ id }) => items.filter(({ parent }) => parent === id).map((child) => child.id);
        const edges = items.map((item) => [item.id, [...inherited(item), ...children(item)].filter((id) => byId[id])]);
        return findLoops(new Map(edges)).length > 0;
      };
      const line = (id) => (byId[id] ? [id, ...line(byId[id].parent)] : []);
      const isStatedLoop = hasLoop(({ id }) =>
        [`T${tasks[id.slice(1)].on}`].filter((other) => !line(id).includes(other) && !line(other).includes(id)),
      );
      expect(hasLoop(({ dependsOn }) => dependsOn)).toBe(isStatedLoop);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
