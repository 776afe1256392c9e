import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readFrontMatter, withField } from "./front-matter.ts";

const read = (text: string) => readFrontMatter(text, "prd.md");
const record = (text: string, uuid: string) => withField(text, "prd.md", "documentUuid", uuid);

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
      expect(read(recorded).field("documentUuid")).toBe(uuid);
      expect(read(recorded).field("title")).toBe(title?.trim() || undefined);
      expect(recorded.startsWith(title === null ? `${bom}---` : `${bom}---${end}# why${end}`)).toBe(true);
      expect(record(recorded, uuid)).toBe(recorded);
    }),
    { seed: 6, numRuns: 300 },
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
  expect(read(record(text, "uuid")).field("documentUuid")).toBe("uuid");
});

test("front matter that is not YAML is refused, naming the file and the line", () => {
  expect(() => read("---\ntitle: PRD: export\n---\nText")).toThrow(/prd\.md.*quotes.*title: PRD: export/s);
});

test("front matter that nests deeper than the parser's stack is refused in words", () => {
  expect(() => read(`---\n${"- ".repeat(20_000)}\na: b\n---\nText`)).toThrow(/prd\.md is not valid YAML/);
});
