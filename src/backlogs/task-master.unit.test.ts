import { expect, test } from "vitest";
import { readFiles } from "../../test/support/backlog-files.ts";

const read = (content) => readFiles({ "tasks.json": content });
const task = (id, dependencies = [], fields = {}) => ({
  id,
  title: "Task",
  status: "pending",
  dependencies,
  ...fields,
});

test("a legacy file reads as the tag master, and a subtask takes after its parent", () => {
  const fields = { description: "Why.", details: "How.", testStrategy: "Run it.", priority: "high", complexity: 5 };
  const subtasks = [task(1, [], { status: "done" }), task(2, [], { priority: "low" })];
  const tasks = [task(1, [], { ...fields, status: "cancelled", subtasks })];
  const { items, said } = read({ tasks });
  expect(read({ master: { tasks, metadata: { description: "Tasks for master context" } } }).items).toEqual(items);
  expect(items).toMatchObject([
    {
      id: "1",
      status: "closed",
      description: "Why.\n\n## Details\n\nHow.",
      criteria: [{ description: "Run it." }],
      details: [
        ["Status", "cancelled"],
        ["Complexity", "5"],
      ],
    },
    { id: "1.1", parent: "1", status: "done", priority: "high" },
    { id: "1.2", parent: "1", status: "closed", priority: "low" },
  ]);
  expect(said).toEqual(["parent_cancelled 1"]);
});

test("a bare number in a subtask is a sibling, unless only a task makes sense", () => {
  const subtasks = [task(1, [2]), task("2", ["1", "1.1"]), task("5.3", [3, 4, 5.2, 8])];
  const { column, said } = read({ tasks: [task(1), task(2, ["1"]), task(3), task(4), task("5", [2], { subtasks })] });
  expect(column("dependsOn")).toMatchObject({
    2: ["1"],
    5: ["2"],
    5.1: ["2"],
    5.2: ["5.1", "1.1"],
    5.3: ["3", "4", "5.2", "8"],
  });
  expect(said).toEqual(["number_means_task 5.1 2", "number_means_task 5.3 3", "number_means_task 5.3 4"]);
});

test("each tag is a list of its own, even one that is named tasks", () => {
  const { items, said } = read({
    master: { tasks: [task(1), null] },
    empty: { tasks: [] },
    tasks: { tasks: [task(1)], metadata: { description: "For the spring" } },
  });
  expect(items).toMatchObject([{ list: "master" }, { list: "tasks", details: [["About the tag", "For the spring"]] }]);
  expect(said).toEqual(["several_tags master (2), tasks (1)", "record_skipped tasks.json 2"]);
});
