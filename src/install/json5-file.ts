import { JsonArrayNode, JsonObjectNode, JsonParser, type JsonValueNode } from "@croct/json5-parser";
import { anchor, type JsonEdit } from "./edits.ts";
import { type Plan, planText } from "./files.ts";

/** For new text where the file gives no style to follow. */
const LAYOUT = {
  object: {
    indentationSize: 2,
    leadingIndentation: true,
    trailingIndentation: true,
    entryIndentation: true,
    colonSpacing: true,
  },
  array: { commaSpacing: true },
};

function parse(text: string): JsonValueNode {
  try {
    return JsonParser.parse(text);
  } catch (error) {
    const line = (error as { location?: { start: { line: number } } }).location?.start.line;
    throw new Error(`${line ? `line ${line}` : "it"} is not valid JSON5`);
  }
}

function childOf(node: JsonValueNode, step: string | number): JsonValueNode {
  return node instanceof JsonArrayNode ? node.get(Number(step)) : (node as JsonObjectNode).get(String(step));
}

function apply(root: JsonValueNode, [path, value]: JsonEdit): void {
  const parent = path.slice(0, -1).reduce(childOf, root);
  const step = path.at(-1);
  const json = value as Parameters<JsonObjectNode["set"]>[1] | undefined;
  if (parent instanceof JsonArrayNode) {
    if (json === undefined) parent.delete(Number(step));
    else parent.push(json);
  } else if (parent instanceof JsonObjectNode) {
    if (json === undefined) parent.delete(String(step));
    else parent.set(String(step), json);
  } else throw new Error("it must be a table of settings");
}

/** Keeps comments, quotes and layout. A list can be added to, and taken from. */
export function planJson5<Settings>(file: string, edits: (settings: Settings) => JsonEdit[]): Promise<Plan> {
  return planText(file, (saved) => {
    const root = parse(saved.trim() === "" ? "{}\n" : saved);
    const before = root.toJSON();
    const changes = edits((before ?? {}) as Settings).filter((edit) => {
      const change = anchor(root.toJSON(), edit);
      if (change) apply(root, change);
      return change;
    });
    return changes.length === 0 ? saved : root.toString(LAYOUT);
  });
}
