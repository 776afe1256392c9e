import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readFrontMatter, withDocumentUuid } from "./front-matter.ts";

const read = (text: string) => readFrontMatter(text, "prd.md");
const record = (text: string, uuid: string) => withDocumentUuid(text, "prd.md", uuid);

test("recording a uuid keeps the body, the other fields, the comments, the line ends and a BOM, and is done once", () => {
  const line = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("---", "documentUuid: other", "", "# Title"));
  const files = fc.record({
    bom: fc.constantFrom("", "\uFEFF"),
    end: fc.constantFrom("\n", "\r\n", "\r"),
    title: fc.option(fc.oneof(fc.string(), fc.constantFrom("1.10", "true", "PRD: 导出"))),
    old: fc.constantFrom("", "documentUuid:\n", "DocumentUUID: 'old'\n"),
    lines: fc.array(line),
    uuid: fc.uuid(),
  });
  fc.assert(
    fc.property(files, ({ bom, end, title, old, lines, uuid }) => {
      const head = title === null ? "" : `---\n# why\n${stringify({ title })}${old}---\n`;
      const body = ["Text", ...lines].join(end);
      const recorded = record(bom + head.replaceAll("\n", end) + body, uuid);

      expect(read(recorded).body).toBe(body);
      expect(read(recorded).documentUuid).toBe(uuid);
      expect(read(recorded).title).toBe(title?.trim() || undefined);
      expect(recorded.startsWith(title === null ? `${bom}---` : `${bom}---${end}# why${end}`)).toBe(true);
      expect(record(recorded, uuid)).toBe(recorded);
    }),
    { seed: 6, numRuns: 100 },
  );
});

test.each([
  ["---\n---\nText", "Text"],
  ["---\n# only a comment\n---\nText", "Text"],
  ["---\n# \u2028\n---\nText", "Text"],
  ["\n--- \ntitle: 1.10\n---", ""],
  ["---\nProse between rules.\n---\nText", "---\nProse between rules.\n---\nText"],
  ["Text\n---\na: b\n---\n", "Text\n---\na: b\n---\n"],
])("%j has the body %j, before and after a uuid is recorded", (text, body) => {
  expect(read(text).body).toBe(body);
  expect(read(record(text, "uuid")).body).toBe(body);
  expect(read(record(text, "uuid")).documentUuid).toBe("uuid");
});

const titled = (typed: string) => `---\ntitle: ${typed}\nstatus: open\n---\nText`;
const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test.each([
  ...["Fix issue #42 in export", "#42 and  #43", "C# and F#", "Fix #42: the export", 'It\'s "fast"', "C:\\temp"],
  ...["1.10", "007", "1e3", "0x1F", "1_000", "12:30", "2026-01-05", ".inf", "true", "no", "null", "~", "<<"],
])("the title %s is read as it was typed, however the file is saved", (title) => {
  for (const text of [titled(title), windows(titled(title)), record(titled(title), "uuid")])
    expect(read(text)).toMatchObject({ title, leftOut: undefined });
});

test.each([
  ["'Use # for tags' # why", "Use # for tags"],
  ['"PRD: \\"C:\\\\temp\\" \\u00e9"', 'PRD: "C:\\temp" é'],
  [">-\n  Fix issue #42\n  in export", "Fix issue #42 in export"],
  ["Fix\n  issue #42", "Fix issue #42"],
  ["\n# about the status", undefined],
])("quotes and further lines have their YAML meaning in the title %j", (typed, title) => {
  for (const text of [titled(typed), windows(titled(typed))]) expect(read(text)).toEqual({ title, body: "Text" });
});

test.each([
  ["Fix issue #42 # short", "Fix issue #42", "# short"],
  ["Use # for tags", "Use", "# for tags"],
  ["# later", undefined, "# later"],
])("a # that stands alone in the title %j starts a comment, which is reported", (typed, title, leftOut) => {
  for (const text of [titled(typed), windows(titled(typed))]) expect(read(text)).toMatchObject({ title, leftOut });
});

test.each(["[WIP]", "{name}", "!important fix", "&more to do", "*new*", '"C:\\temp"', "\n  - a", '"Fast" export'])(
  "the title %j, which YAML reads as something else, is refused with the remedy",
  (typed) => expect(() => read(titled(typed))).toThrow(/prd\.md.*quotes/s),
);

test("a title that is given twice is refused", () => {
  expect(() => read("---\ntitle: One\nTitle: Two\n---\nText")).toThrow("prd.md sets title twice");
});

test.each([
  [
    "\n--- \ntitle:   Fix issue #42\r\nid: 007   #mine\ntags: [ a,b ]\n",
    "documentUuid: uuid\n",
    "\n# End\n--- \r\nText",
  ],
  ["---\nnote: >\n    one\n    two\nDocumentUUID:  ", "uuid", " #ours\n---", "'old'"],
  ["---\r\n", "documentUuid: uuid\r\n", "---\r\nText"],
  ["---\r{title: 1.10", ', "documentUuid": "uuid"', "}\r---\rText"],
])("recording a uuid changes no other byte of %j", (before, ours, after, old = "") => {
  expect(record(before + old + after, "uuid")).toBe(before + ours + after);
});

test("front matter that is not YAML is refused, naming the file and the line", () => {
  expect(() => read("---\ntitle: PRD: export\n---\nText")).toThrow(/prd\.md.*quotes.*title: PRD: export/s);
});

test("front matter that nests deeper than the parser's stack is refused in words", () => {
  expect(() => read(`---\n${"- ".repeat(20_000)}\na: b\n---\nText`)).toThrow(/prd\.md is not valid YAML/);
});
