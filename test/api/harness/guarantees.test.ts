import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

test("every test that docs/guarantees.md names exists", () => {
  const prose = readFileSync("docs/guarantees.md", "utf8").replace(/`[^`]*`/g, "");
  const named = prose.match(/"[^"\n]+"/g) ?? [];
  const sources = ["src", "test"]
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((path) => join(root, path)))
    .filter((path) => path.endsWith(".test.ts"))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
  const defined = [...sources.matchAll(/\btest(?:\.skipIf\([^)]*\))?\(\s*("[^"\n]+")/g)].map(([, name]) => name);

  expect(named.length).toBeGreaterThan(30);
  expect(named.filter((name) => !defined.includes(name))).toEqual([]);
});
