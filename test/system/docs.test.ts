import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE_PAGES } from "../../scripts/reference-pages.ts";
import { TOOLS } from "../../src/server/tools.ts";

const tracked = (...patterns: string[]) =>
  execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", ...patterns], { encoding: "utf8" })
    .trim()
    .split("\n")
    .filter(existsSync);

const pages = tracked("README.md", "CONTRIBUTING.md", "docs/*.md");

test.each(Object.entries(REFERENCE_PAGES))("%s is what `npm run docs` writes", (path, text) => {
  expect(readFileSync(path, "utf8")).toBe(text);
});

test.each(pages)("%s links only to files that exist, and names only tools that do", (page) => {
  const text = readFileSync(page, "utf8");
  const links = [...text.matchAll(/\]\((?!https?:|#|user:|agent:)([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
  expect((text.match(/\bchorus_(?!session\b)\w+/g) ?? []).filter((name) => !TOOLS.has(name))).toEqual([]);
});

test("every test that docs/guarantees.md names exists", () => {
  const prose = readFileSync("docs/guarantees.md", "utf8").replace(/`[^`]*`/g, "");
  const named = prose.match(/"[^"\n]+"/g) ?? [];
  const sources = tracked("*.test.ts").map((path) => readFileSync(path, "utf8"));

  expect(named.length).toBeGreaterThan(30);
  expect(named.filter((name) => !sources.some((source) => source.includes(name)))).toEqual([]);
});
