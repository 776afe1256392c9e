import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "./contract/collections.ts";
import { findLoops } from "./core/graph.ts";

const SRC = resolve(import.meta.dirname, "..");
const LAYERS = ["db", "core", "features", "server", "cli"];

/** Each import as the two paths under src, split into their segments. */
const imports = readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
  .flatMap((file) =>
    [...readFileSync(join(SRC, file), "utf8").matchAll(/from "(\.[^"]+)"/g)].map(([, target]) => ({
      from: file.split(sep),
      to: relative(SRC, resolve(SRC, dirname(file), target)).split(sep),
    })),
  );

test("no layer imports one above it", () => {
  const layered = imports.filter(({ from }) => LAYERS.includes(from[0]));
  expect(layered.length).toBeGreaterThan(0);
  expect(layered.filter(({ from, to }) => LAYERS.indexOf(to[0]) > LAYERS.indexOf(from[0]))).toEqual([]);
});

test("features do not import each other in a circle", () => {
  const between = imports.filter(({ from, to }) => from[0] === "features" && to[0] === "features");
  const edges = [...groupBy(between, ({ from }) => from[1])].map(([name, own]) => [name, own.map(({ to }) => to[1])]);
  expect(edges.length).toBeGreaterThan(0);
  expect(findLoops(new Map(edges))).toEqual([]);
});
