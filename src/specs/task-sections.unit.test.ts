import { expect, test } from "vitest";
import { taskSectionsIn } from "./task-sections.ts";

const titlesIn = (text) => taskSectionsIn(text, "add-csv").sections.map(({ name, text }) => [text.title, name]);

test("a section is named by its headings, without the file's own, and is known without their numbers", () => {
  const text =
    "# Tasks\n- [ ] A\n## 1. Writer\n### 1.1 Tests\n- [ ] B\n## 2. Docs\n- [ ] C\n## 3. Docs\n- [ ] D\n## Notes\nLater.";
  expect(titlesIn(text)).toEqual([
    ["Tasks: add-csv", "tasks: add-csv"],
    ["1. Writer: 1.1 Tests", "writer: tests"],
    ["2. Docs", "docs"],
    ["3. Docs", "docs (2)"],
  ]);
  expect(taskSectionsIn(text, "add-csv").leftOut).toEqual(["Notes"]);
});

test("nested checkboxes are criteria too, and one that is struck out is only text", () => {
  const [{ text }] = taskSectionsIn(
    "## A\n- [ ] 1 Rows\n  - in order\n  - [ ] Header\n- [ ] ~~Tabs~~",
    "add-csv",
  ).sections;
  expect(text.acceptanceCriteriaItems).toEqual([{ description: "1 Rows\n- in order" }, { description: "Header" }]);
  expect(text.description).toContain("~~Tabs~~");
});

test("a section with more checkboxes than a task has criteria is split", () => {
  const { sections } = taskSectionsIn(`## A\n${"- [ ] Step\n".repeat(101)}`, "add-csv");
  expect(sections.map(({ text }) => [text.title, text.acceptanceCriteriaItems.length])).toEqual([
    ["A", 100],
    ["A (part 2)", 1],
  ]);
});
