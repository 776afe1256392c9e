import { expect, test } from "vitest";
import { readFiles } from "../../test/support/backlog-files.ts";

const file = (head, body = "") => `---\n${head}\n---\n${body}`;

test("a task with loose front matter, criteria and comments", () => {
  const head = `id: task-004.01
Title: [Cart] Fix: #42 fails
status: In Progress # since Monday
assignee: @maintainer
labels: [cart, "a, b", @ui]
dependencies:
- task-1
- '002'
priority: HIGH
ordinal: 1000
created_date: '2026-01-05 10:00'`;
  const body = `
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Adds up
- [ ] #2 Is fast
<!-- AC:END -->

## Implementation Plan

How.

## Comments

<!-- COMMENTS:BEGIN -->
author: tester
created: 2026-01-06T10:00:00Z
---
Still fails.
---

created: 2026-01-07 09:00
---
Fixed.
---
<!-- COMMENTS:END -->
`;
  expect(readFiles({ "backlog/tasks/task-4.1 - Fix.md": file(head, body) }).items).toEqual([
    {
      id: "TASK-4.1",
      parent: "TASK-4",
      title: "[Cart] Fix: #42 fails",
      description: "Why.\n\n## Implementation Plan\n\nHow.",
      status: "open",
      priority: "high",
      dependsOn: ["TASK-1", "TASK-2"],
      criteria: [{ description: "Adds up", ticked: true }, { description: "Is fast" }],
      comments: [
        { author: "tester", createdAt: "2026-01-06T10:00:00.000Z", text: "Still fails." },
        { text: "Fixed.\n\n(2026-01-07 09:00)" },
      ],
      details: [
        ["Status", "In Progress"],
        ["Assignee", "@maintainer"],
        ["Labels", "cart, a, b, @ui"],
        ["Created date", "2026-01-05 10:00"],
      ],
    },
  ]);
});

test.each([
  ["'It''s late'", "It's late"],
  [">-\n  Two\n  lines", "Two lines"],
  ['"Quoted" and not', '"Quoted" and not'],
  ["1.10", "1.10"],
])("the title %j is %j", (typed, title) => {
  expect(readFiles({ "task-1.md": file(`title: ${typed}\nstatus: To Do`) }).items[0].title).toBe(title);
});

test("the folder decides the status, an archived id may be in use again, and other files are accounted for", () => {
  const task = (id, more = "") => file(`id: ${id}\ntitle: Task\nstatus: To Do\n${more}`);
  const { column, byId, said } = readFiles({
    "backlog/tasks/shop-10 - A.md": task("SHOP-10", "dependencies: [task-2]"),
    "backlog/tasks/shop-3 - No-front-matter.md": "Only text.",
    "backlog/tasks/README.md": "- [ ] How to write a task",
    "backlog/completed/shop-2 - B.md": task("shop-2"),
    "backlog/drafts/draft-1 - C.md": task("DRAFT-1"),
    "backlog/archive/tasks/shop-10 - D.md": task("SHOP-10"),
    "backlog/docs/doc-1 - Guide.md": task("doc-1"),
  });
  expect(Object.entries(column("status"))).toEqual([
    ["DRAFT-1", "open"],
    ["SHOP-2", "done"],
    ["SHOP-3", "open"],
    ["SHOP-10", "open"],
    ["SHOP-10 (archived)", "closed"],
  ]);
  expect(byId["SHOP-10"]).toMatchObject({ number: 10, dependsOn: ["SHOP-2"] });
  expect(byId["SHOP-3"]).toMatchObject({ title: "No front matter", description: "Only text." });
  expect(said).toEqual([
    "file_skipped backlog/tasks/README.md Backlog.md",
    "documents_skipped 1",
    "put_off Draft 1",
    "archived_unfinished 1",
  ]);
});
