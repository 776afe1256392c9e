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

/** As GitHub derives them from the headings. */
const anchorsOf = (page: string) =>
  [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("%s links only to files and headings that exist, and names only tools that do", (page) => {
  const text = readFileSync(page, "utf8");
  const broken = [...text.matchAll(/\]\((?!https?:|user:|agent:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);

  const metrics = readFileSync("src/server/metrics.ts", "utf8");
  const names = text.match(/\bchorus_(?!session\b)\w+/g) ?? [];
  expect(names.filter((name) => !TOOLS.has(name) && !metrics.includes(`"${name}"`))).toEqual([]);
});

test("every test that docs/guarantees.md names exists", () => {
  const prose = readFileSync("docs/guarantees.md", "utf8").replace(/`[^`]*`/g, "");
  const named = prose.match(/"[^"\n]+"/g) ?? [];
  const sources = tracked("*.test.ts").map((path) => readFileSync(path, "utf8"));

  expect(named.length).toBeGreaterThan(30);
  expect(named.filter((name) => !sources.some((source) => source.includes(name)))).toEqual([]);
});
