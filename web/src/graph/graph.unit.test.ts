import fc from "fast-check";
import { expect, test } from "vitest";
import { criticalPath } from "./critical-path.ts";
import { layOut } from "./layout.ts";
import { dependenciesAmong, NODE_SIZE } from "./nodes.ts";

const task = (uuid, dependsOn = [], more = {}) => ({ uuid, title: uuid, dependsOn, ...more });
const pathOf = (nodes) => criticalPath(nodes).map(({ uuid }) => uuid);

test("the critical path has the most hours, not the most tasks", () => {
  const nodes = [task("z", ["b", "c"]), task("a"), task("b", ["a"]), task("c", [], { storyPoints: 5 })];
  expect(pathOf(nodes)).toEqual(["c", "z"]);
});

test("finished tasks and tasks outside the graph are not on the critical path", () => {
  const done = task("a", [], { status: "done", storyPoints: 9 });
  expect(pathOf([done, task("b", ["a", "elsewhere"]), task("c", ["b"])])).toEqual(["b", "c"]);
  expect(pathOf([done, task("b", ["a"])])).toEqual([]);
});

test("no two nodes overlap, and each lies to the right of what it waits for", () => {
  const graphs = fc
    .array(fc.array(fc.nat(30), { maxLength: 3 }), { maxLength: 30, size: "max" })
    .map((rows) => rows.map((row, at) => task(`t${at}`, [...new Set(row.filter((n) => n < at).map((n) => `t${n}`))])));
  fc.assert(
    fc.property(graphs, (nodes) => {
      const dependencies = dependenciesAmong(nodes);
      const { corners } = layOut({ uuids: nodes.map(({ uuid }) => uuid), dependencies });
      expect(corners.size).toBe(nodes.length);
      for (const { from, to } of dependencies)
        expect(corners.get(to).x).toBeGreaterThan(corners.get(from).x + NODE_SIZE.width);
      const all = [...corners.values()];
      const overlap = (a, b) => Math.abs(a.x - b.x) < NODE_SIZE.width && Math.abs(a.y - b.y) < NODE_SIZE.height;
      expect(all.filter((a) => all.some((b) => a !== b && overlap(a, b)))).toEqual([]);
    }),
    { seed: 1, numRuns: 40 },
  );
});
