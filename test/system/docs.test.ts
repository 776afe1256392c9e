import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE_PAGES } from "../../scripts/reference-pages.ts";
import { TOOLS } from "../../src/server/tools.ts";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? join("docs", name) : [])),
];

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
