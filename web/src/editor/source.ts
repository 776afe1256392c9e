import { Node } from "@tiptap/core";
import { Fragment, type Node as Part, type Schema, Slice } from "@tiptap/pm/model";
import { MENTION } from "../../../src/contract/mention-markup.ts";

/** The document is the Markdown source itself, a node for each line. Nothing is parsed, so nothing can be rewritten. */

const Source = Node.create({ name: "doc", topNode: true, content: "paragraph+" });

const Line = Node.create({
  name: "paragraph",
  content: "inline*",
  parseHTML: () => [{ tag: "p", preserveWhitespace: true }],
  renderHTML: () => ["p", 0],
});

const Text = Node.create({ name: "text", group: "inline" });

export const TEXT_NODES = [Source, Line, Text];

export const Mention = Node.create({
  name: "mention",
  group: "inline",
  inline: true,
  atom: true,
  selectable: false,
  addAttributes: () => ({ markup: {}, name: {}, uuid: {} }),
  renderHTML: ({ node }) => ["span", node.attrs.markup],
});

function lineOf(schema: Schema, text: string): Part {
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: markup, 1: name, 3: uuid, index } of text.matchAll(MENTION)) {
    if (index > end) parts.push(schema.text(text.slice(end, index)));
    parts.push(schema.node("mention", { markup, name, uuid: uuid?.toLowerCase() }));
    end = index + markup.length;
  }
  if (end < text.length) parts.push(schema.text(text.slice(end)));
  return schema.node("paragraph", null, parts);
}

export function linesOf(schema: Schema, source: string): Fragment {
  return Fragment.from(source.split("\n").map((line) => lineOf(schema, line)));
}

/** For inserting: its first and last lines join the text around them. */
export function sliceOf(schema: Schema, source: string): Slice {
  return new Slice(linesOf(schema, source), 1, 1);
}

export function sourceOf(lines: Fragment): string {
  return lines.textBetween(0, lines.size, "\n", (mention) => mention.attrs.markup);
}

/** The position in the document of an offset in its source. An offset inside a mention gives the mention's end. */
export function positionOf(source: string, offset: number): number {
  let position = offset + source.slice(0, offset).split("\n").length;
  for (const { 0: markup, index } of source.matchAll(MENTION)) {
    if (index < offset) position -= Math.min(markup.length, offset - index) - 1;
  }
  return position;
}
