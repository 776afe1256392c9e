import { getSchema } from "@tiptap/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMentions } from "../../../src/core/mention-syntax.ts";
import { restoreLineEnds, withPlainLineEnds } from "./line-ends.ts";
import { mentionOf, typedName } from "./mention-markup.ts";
import { linesOf, Mention, positionOf, sourceOf, TEXT_NODES } from "./source.ts";

const UUID = "0b5c1a52-7c1e-4d8a-9f3b-2e6d4c8a1f07";
const MARKUP = `@[Builder](agent:${UUID})`;
const SEEDED = { seed: 5, numRuns: 500 };
const schema = getSchema([...TEXT_NODES, Mention]);

const piece = fc.constantFrom(
  "\n",
  "\r\n",
  "\r",
  " ",
  "\t",
  "a",
  "\\",
  "@[",
  "]",
  "登",
  "🙂",
  MARKUP,
  MARKUP.toUpperCase(),
);
const texts = fc.array(piece, { maxLength: 20 }).map((pieces) => pieces.join(""));

test("any text comes back from the editor as it went in", () => {
  fc.assert(
    fc.property(texts, (text) => {
      expect(restoreLineEnds(text, sourceOf(linesOf(schema, withPlainLineEnds(text))))).toBe(text);
    }),
    SEEDED,
  );
});

test("restoring line ends never changes what was typed", () => {
  fc.assert(
    fc.property(texts, texts.map(withPlainLineEnds), (original, edited) => {
      expect(withPlainLineEnds(restoreLineEnds(original, edited))).toBe(edited);
    }),
    SEEDED,
  );
});

test.for([
  ["a\r\nb", "a\nb\nc", "a\r\nb\r\nc"],
  ["a\r\nb\nc\rd", "a\nB\nc\nd", "a\r\nB\nc\rd"],
  ["a\r\nb\nc\rd", "a\nnew\nb\nc\nd", "a\r\nnew\r\nb\nc\rd"],
  ["a\r\nb\nc\rd", "a\nc\nd", "a\r\nc\rd"],
])("an edit of %j keeps the ends of the lines that it did not touch", ([original, edited, expected]) => {
  expect(restoreLineEnds(original, edited)).toBe(expected);
});

test("whatever the name, a picked mention is one chip, and the server finds it", () => {
  fc.assert(
    fc.property(fc.oneof(texts, fc.string()), (name) => {
      const markup = mentionOf({ type: "agent", uuid: UUID, name });
      expect(linesOf(schema, markup).toJSON()).toMatchObject([{ content: [{ type: "mention", attrs: { markup } }] }]);
      expect(parseMentions({}, markup)).toMatchObject([{ type: "agent", uuid: UUID }]);
    }),
    SEEDED,
  );
});

test("a caret keeps its place among lines and mentions", () => {
  const source = `one\n${MARKUP} two`;
  const doc = schema.node("doc", null, linesOf(schema, source));
  const before = (offset: number) => sourceOf(doc.cut(0, positionOf(source, offset)).content);
  for (const offset of [0, 3, 4, 4 + MARKUP.length, source.length])
    expect(before(offset)).toBe(source.slice(0, offset));
  expect(before(9)).toBe(`one\n${MARKUP}`);
});

test.for([
  ["@", ""],
  ["Ask (@Bui", "Bui"],
  ["请＠小", "小"],
  ["@Builder 1", "Builder 1"],
  ["@Builder will do this", undefined],
  ["@ noon", undefined],
  ["lead@example", undefined],
  ["node_modules/@types", undefined],
  ["`@media", undefined],
])("%j asks the picker for %j", ([text, name]) => {
  expect(typedName(text)).toBe(name);
});
