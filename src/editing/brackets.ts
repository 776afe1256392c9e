import { isRecord } from "../contract/collections.ts";
import type { Edit, Path } from "./edits.ts";
import {
  indentAt,
  indented,
  insertion,
  lineEnd,
  linesBelow,
  removal,
  replacement,
  type Span,
  type Splice,
  skip,
} from "./splices.ts";

/** Edits what is written between brackets and parted by commas: JSON, YAML's flow style and TOML's inline values. */

/** A table or a list has items. */
export interface Value extends Span {
  items?: Item[];
}

/** A key with its value, or a list's entry. */
export interface Item extends Span {
  /** The key, or the place in the list. A dotted key of TOML's has several steps. */
  path: Path;
  value: Value;
}

export interface Notation {
  /** What comes before a value: its key, and a colon or an equals sign. */
  label(path: Path): string;
  /** One level of indentation, if new tables and lists may take several lines. */
  indent?: string;
}

export const JSON_NOTATION: Notation = { label: ([key]) => `${JSON.stringify(key)}: ` };

/** Nothing but space and comments can lie between an item and its comma. */
const TO_COMMA = /(?:\s|(?:\/\/|#)[^\r\n]*[\r\n]|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/y;

export function startsWith(path: Path, head: Path): boolean {
  return head.every((step, depth) => path[depth] === step);
}

export function onOneLine(value: unknown, notation: Notation): string {
  if (Array.isArray(value)) return `[${value.map((item) => onOneLine(item, notation)).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => notation.label([key]) + onOneLine(item, notation));
  return `{ ${entries.join(", ")} }`;
}

function laidOut(value: unknown, notation: Notation): string {
  return notation.indent ? JSON.stringify(value, null, notation.indent) : onOneLine(value, notation);
}

function commaAfter(text: string, { end }: Span): Span | undefined {
  const after = skip(text, end, TO_COMMA);
  return after > end ? { start: after - 1, end: after } : undefined;
}

function addItem(text: string, parent: Value, [path, value]: Edit, notation: Notation): Splice[] {
  const label = path[0] === -1 ? "" : notation.label(path);
  const last = parent.items?.at(-1);
  const closing = parent.end - 1;
  const contentEnd = text.slice(0, closing).trimEnd().length;
  const outer = indentAt(text, parent.start);
  const lines = (indent: string): string => indented(label + laidOut(value, notation), indent);
  const inner = outer + (notation.indent ?? "  ");
  // Where the user ends the last item with a comma, so do we.
  const comma = last && commaAfter(text, last) ? "," : "";
  const separator = last && !comma ? [insertion(last.end, ",")] : [];

  if (lineEnd(text, contentEnd) < closing) {
    const indent = last && lineEnd(text, parent.start) < last.start ? indentAt(text, last.start) : inner;
    return [...separator, linesBelow(text, contentEnd, lines(indent) + comma)];
  }
  if (!last && notation.indent) return [insertion(closing, `\n${lines(inner)}\n${outer}`)];
  return [...separator, insertion(contentEnd, `${last ? " " : ""}${label}${onOneLine(value, notation)}${comma}`)];
}

function removeItem(text: string, items: Item[], item: Item): Splice[] {
  const own = commaAfter(text, item);
  if (own && !text.slice(item.end, own.start).trim()) return [removal(text, { start: item.start, end: own.end })];
  const previous = items[items.indexOf(item) - 1];
  const comma = own ?? (previous && commaAfter(text, previous));
  return [removal(text, item), ...(comma ? [replacement(comma, "")] : [])];
}

/** `edit`'s path starts at `node`. */
export function editInBrackets(text: string, node: Value, [path, value]: Edit, notation: Notation): Splice[] {
  if (path.length === 0) {
    const margin = indentAt(text, node.start);
    return [replacement(node, indented(laidOut(value, notation), margin).slice(margin.length))];
  }
  const items = node.items ?? [];
  const unwanted = value === undefined && items.findLast((item) => startsWith(item.path, path));
  if (unwanted) return removeItem(text, items, unwanted);
  const holder = items.findLast((item) => startsWith(path, item.path));
  if (holder) return editInBrackets(text, holder.value, [path.slice(holder.path.length), value], notation);
  return value === undefined ? [] : addItem(text, node, [path, value], notation);
}
