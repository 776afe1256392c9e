import { evaluate, type Node, parse, type ValueNode } from "@humanwhocodes/momoa";
import { editInBrackets, type Item, JSON_NOTATION, type Value } from "./brackets.ts";
import type { Format } from "./edits.ts";
import { linesAtEnd, type Span } from "./splices.ts";

type Mode = "jsonc" | "json5";

const ONLY_COMMENTS = /^(?:\s|\/\/.*(?!.)|\/\*(?:[^*]|\*(?!\/))*\*\/)*$/;

function spanOf({ loc }: Node): Span {
  return { start: loc.start.offset, end: loc.end.offset };
}

function itemsOf(node: ValueNode): Item[] | undefined {
  if (node.type === "Array")
    return node.elements.map(({ value }, place) => ({ ...spanOf(value), path: [place], value: treeOf(value) }));
  if (node.type !== "Object") return undefined;
  return node.members.map((member) => ({
    ...spanOf(member),
    path: [member.name.type === "String" ? member.name.value : member.name.name],
    value: treeOf(member.value),
  }));
}

/** Only the items that an edit passes through are ever listed. */
function treeOf(node: ValueNode): Value {
  return {
    ...spanOf(node),
    get items() {
      return itemsOf(node);
    },
  };
}

/** Undefined for a text that holds comments at most. */
function rootOf(text: string, mode: Mode, name: string): ValueNode | undefined {
  try {
    if (ONLY_COMMENTS.test(text)) return undefined;
    return parse(text, { mode, allowTrailingCommas: true }).body;
  } catch (error) {
    const { line, message } = error as Error & { line: number };
    // The parser puts an early end on line 1.
    throw new Error(`${message.includes("end of input") ? "its end" : `line ${line}`} is not valid ${name}`);
  }
}

/** Claude Code's file grows to many megabytes. It is plain JSON, which the engine's own parser reads far faster. */
function settingsOf(text: string, mode: Mode, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const root = rootOf(text, mode, name);
    return root && evaluate(root);
  }
}

function formatOf(mode: Mode, name: string): Format {
  return (text) => ({
    settings: settingsOf(text, mode, name),
    splicesFor(edit) {
      const root = rootOf(text, mode, name);
      const indent = /^[ \t]+(?=["'\w])/m.exec(text)?.[0] ?? "  ";
      if (!root) return [linesAtEnd(text, JSON.stringify(edit[1], null, indent))];
      return editInBrackets(text, treeOf(root), edit, { ...JSON_NOTATION, indent });
    },
  });
}

/** It may have comments and trailing commas. */
export const json = formatOf("jsonc", "JSON");
export const json5 = formatOf("json5", "JSON5");
