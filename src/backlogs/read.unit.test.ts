import { expect, test } from "vitest";
import { jsonLines, readFiles } from "../../test/support/backlog-files.ts";
import { isWorthLoading, isWorthWalking } from "./folders.ts";

const SAMPLES = {
  beads: jsonLines({ id: "shop-a1", title: "Café 商店", status: "open" }, { id: "shop-b2", title: "Pay" }),
  "task-master": JSON.stringify({ master: { tasks: [{ id: 1, title: "Café 商店" }] } }, null, 2),
  github: JSON.stringify([{ number: 1, title: "Café 商店" }], null, 2),
  "backlog-md": "---\nid: task-1\ntitle: Café 商店\n---\n\n## Acceptance Criteria\n- [ ] #1 Works\n",
  "tasks-md": "# Plan\n\n- [ ] 1. Café 商店\n  - A note\n",
};

test.each(Object.entries(SAMPLES))("%s is known by its content, and is the same however it is saved", (kind, text) => {
  const { items, kind: found } = readFiles({ "backlog.txt": text });
  expect([found, items[0].title]).toEqual([kind, "Café 商店"]);
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`;
  const utf16 = (): Buffer => Buffer.from(windows, "utf16le");
  for (const saved of [windows, text.replaceAll("\n", "\r"), utf16(), utf16().swap16()])
    expect(readFiles({ "backlog.txt": saved }).items).toEqual(items);
});

test.each([
  ["a.json", " \r\n", /a\.json is empty/],
  ["a.json", "[]", /a\.json is empty/],
  ["a.xlsx", "PK\x03\x04rest", /Save a workbook as CSV/],
  ["beads.db", "SQLite format 3\0", /bd export/],
  ["a.md", Buffer.from("- [ ] Café", "latin1"), /Save it as UTF-8/],
  ["a.md", Buffer.from("- [ ] Pay", "utf16le"), /save it as UTF-8/],
  ["a.csv", "Title\r\nPay\0", /NUL character on line 2/],
  ["a.json", '[\n  {"title": "One"},\n  {"title": "Two",}\n]', /not valid JSON at line 3/],
  ["a.jsonl", `${SAMPLES.beads}\n<<<<<<< HEAD\n`, /not valid JSON at line 4/],
  ["package.json", '{"name": "shop"}', /is JSON, but not that of/],
  ["a.md", "# Notes\n\n```\n- [ ] An example\n```\n", /holds no task/],
])("%s is refused with its cause (%#)", (path, content, message) => {
  expect(() => readFiles({ [path]: content })).toThrow(message);
});

test("a folder with several kinds takes a choice, and what was not chosen is named", () => {
  const files = { "shop/.beads/issues.jsonl": SAMPLES.beads, "shop/tasks.md": SAMPLES["tasks-md"] };
  expect(() => readFiles(files)).toThrow("beads (shop/.beads/issues.jsonl), tasks-md (shop/tasks.md)");
  expect(readFiles(files, "beads")).toMatchObject({ items: [{}, {}], said: ["file_skipped shop/tasks.md Beads"] });
  expect(() => readFiles(files, "jira")).toThrow("is of the kind Beads, not Jira");
  expect(() => readFiles({})).toThrow("The folder holds no backlog");
});

test.each([
  ".beads/issues.jsonl",
  ".taskmaster/tasks/tasks.json",
  "backlog/tasks/task-1 - Pay.md",
  "backlog/archive/tasks/task-2.1 - Ship.md",
  "specs/001-cart/tasks.md",
  ".kiro/specs/build/tasks.md",
  "openspec/changes/archive/2026-01-05-add-csv/tasks.md",
])("%s is found from every folder on the way to it", (file) => {
  const names = ["shop", ...file.split("/")];
  for (let chosen = 0; chosen < names.length - 1; chosen++) {
    const path = names.slice(chosen);
    expect(isWorthLoading(path.join("/")), path.join("/")).toBe(true);
    for (let depth = 1; depth < path.length; depth++) expect(isWorthWalking(path.slice(0, depth).join("/"))).toBe(true);
  }
});

test("other files, other checkouts and dependencies are passed by", () => {
  const files = ["package.json", ".beads/interactions.jsonl", "specs/a/plan.md", ".claude/commands/tasks.md"];
  const folders = ["node_modules", ".git", "src", ".worktrees", "specs/a/node_modules"];
  const inFolders = folders.map((folder) => `${folder}/specs/a/tasks.md`);
  expect([...files, ...inFolders].filter((file) => isWorthLoading(`shop/${file}`))).toEqual([]);
  expect(folders.filter((folder) => isWorthWalking(`shop/${folder}`))).toEqual([]);
});
