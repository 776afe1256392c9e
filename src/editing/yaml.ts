import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { editInBrackets, type Item, JSON_NOTATION, onOneLine } from "./brackets.ts";
import type { Edit, Format, Path } from "./edits.ts";
import {
  indentAt,
  indented,
  insertion,
  lineEnd,
  lineStart,
  linesAtEnd,
  linesBelow,
  removal,
  replacement,
  type Span,
  type Splice,
  skip,
} from "./splices.ts";

type Collection = YAMLMap | YAMLSeq;

interface Source {
  text: string;
  document: Document;
}

/** A key with its value, or a list's entry. A key may stand without a value. */
interface Entry extends Item {
  node: Node | undefined;
  /** Just after its colon or dash, and any anchor or tag of its value. */
  headEnd: number;
}

const PROPERTIES = /(?:[ \t]+[&!]\S*)*/y;

function parse(text: string): Document {
  // As Python reads it: `no` is false, a chat's id of 19 digits is exact, and of two keys the last one counts.
  return parseDocument(text, { version: "1.1", intAsBigInt: true, uniqueKeys: false, logLevel: "error" });
}

function isBlock(node: unknown): node is Collection {
  return isCollection(node) && !node.flow;
}

/** Without the comments and the line end that the parser counts in. */
function spanOf(text: string, node: Node): Span {
  const [start = 0, end = 0] = node.range ?? [];
  if (isBlock(node)) return { start, end: entriesOf(text, node).at(-1)?.end ?? end };
  const source = text.slice(start, end);
  // Such a scalar's value includes the blank lines at its end.
  const kept = /^[|>]\d?\+/.test(source) ? source.replace(/\r?\n$/, "") : source.trimEnd();
  return { start, end: start + kept.length };
}

/** Where the dash of the list's entry at `at` is. */
function dashBefore(text: string, at: number): number {
  for (let start = lineStart(text, at); start > 0; start = lineStart(text, start - 1)) {
    const dash = skip(text, start, /[ \t]*/y);
    if (dash < at && text[dash] === "-") return dash;
  }
  return 0;
}

function entriesOf(text: string, parent: Collection): Entry[] {
  return parent.items.map((item, place) => {
    const [key, given] = isPair(item) ? [item.key, item.value] : [undefined, item];
    const node = isNode(given) ? given : undefined;
    const keySpan = isNode(key) ? spanOf(text, key) : undefined;
    const span = node && spanOf(text, node);
    const first = keySpan?.start ?? span?.start ?? 0;
    const start = isSeq(parent) && !parent.flow ? dashBefore(text, first) : first;
    const headEnd = skip(text, keySpan ? skip(text, keySpan.end, /\s*:/y) : start + 1, PROPERTIES);
    const value = span && span.end > span.start ? span : { start: headEnd, end: headEnd };
    const step = isMap(parent) ? String(isScalar(key) ? key.source : key) : place;
    return { start, end: value.end, path: [step], value, node, headEnd };
  });
}

/** A copy on one line, in which every scalar is spelled as the user spelled it. */
function copyOf(text: string, node: unknown): string {
  if (isPair(node)) return `${copyOf(text, node.key)} : ${copyOf(text, node.value)}`;
  if (isCollection(node)) {
    const items = node.items.map((item) => copyOf(text, item)).join(", ");
    return isMap(node) ? `{ ${items} }` : `[${items}]`;
  }
  if (!isNode(node)) return "null";
  const { start, end } = spanOf(text, node);
  const source = text.slice(start, end) || "null";
  return isScalar(node) && /^[|>]|[\n,?[\]{}]/.test(source) ? JSON.stringify(node.value) : source;
}

/** What a table has under `key`, of its own or through `<<`. */
function lookUp(source: Source, table: unknown, key: Path[number]): Node | undefined {
  const node = isAlias(table) ? table.resolve(source.document) : table;
  if (isSeq(node)) return node.items.map((item) => lookUp(source, item, key)).find(Boolean);
  if (!isMap(node)) return undefined;
  const under = (name: Path[number]): Node | undefined =>
    entriesOf(source.text, node).findLast(({ path }) => path[0] === name)?.node;
  return under(key) ?? lookUp(source, under("<<"), key);
}

/** Indented as the rest of the file is. */
function blockOf(text: string, value: unknown): string {
  const indent = /^( +)[\w"']/m.exec(text)?.[1]?.length ?? 2;
  const indentSeq = !/^( *)[^\s#].*:\r?\n\1- /m.test(text);
  return stringify(value, { version: "1.1", lineWidth: 0, indent, indentSeq }).trimEnd();
}

function addEntry(text: string, parent: Collection, lines: string): Splice {
  const entries = entriesOf(text, parent);
  const { start, end } = entries.at(-1) as Entry;
  const margin = indentAt(text, start);
  // A line end after a block scalar would become part of its value.
  if (end === text.length && isMap(parent) && endsInBlockScalar(parent))
    return insertion(lineStart(text, start), `${indented(lines, margin)}\n`);
  // Comments that are indented further belong to the last entry.
  const itsComments = new RegExp(`(?:\\r?\\n${margin}[ \\t]+#[^\\r\\n]*)*`, "y");
  return linesBelow(text, skip(text, lineEnd(text, end), itsComments), indented(lines, margin));
}

function endsInBlockScalar(node: unknown): boolean {
  if (isPair(node)) return endsInBlockScalar((node as Pair).value);
  if (isBlock(node)) return endsInBlockScalar(node.items.at(-1));
  return isScalar(node) && Boolean(node.type?.startsWith("BLOCK"));
}

function setEntry(text: string, entry: Entry, value: unknown): Splice[] {
  const isEmpty = entry.value.start === entry.value.end;
  const [head = "", ...lines] = blockOf(text, { key: value }).slice("key:".length).split("\n");
  if (head && !isEmpty && !isBlock(entry.node)) return [replacement(entry.value, head.trimStart())];
  const added = head
    ? insertion(entry.headEnd, head)
    : linesBelow(text, entry.headEnd, indented(lines.join("\n"), indentAt(text, entry.start)));
  return isEmpty ? [added] : [added, valueRemoval(text, entry)];
}

/** A value on lines of its own goes with the line end before it, so that lines can be added in its place. */
function valueRemoval(text: string, { headEnd, value }: Entry): Splice {
  const headLineEnd = lineEnd(text, headEnd);
  if (value.start < headLineEnd) return replacement({ start: headEnd, end: value.end }, "");
  const start = text.slice(0, lineStart(text, value.start)).replace(/\r?\n$/, "").length;
  return replacement({ start, end: lineEnd(text, value.end) }, "");
}

function editBlock(text: string, parent: Collection, holder: Entry | undefined, [[step], value]: Edit): Splice[] {
  const entries = entriesOf(text, parent);
  const entry = entries.findLast(({ path }) => path[0] === step);
  if (value !== undefined) {
    if (entry) return setEntry(text, entry, value);
    return [addEntry(text, parent, blockOf(text, step === -1 ? [value] : { [String(step)]: value }))];
  }
  if (!entry) return [];
  // With no entry left it would be null.
  const emptied = holder && entries.length === 1 ? [insertion(holder.headEnd, isMap(parent) ? " {}" : " []")] : [];
  return [...emptied, removal(text, entry)];
}

function editFlow(text: string, parent: Collection, edit: Edit): Splice[] {
  const items = entriesOf(text, parent);
  const [[step], value] = edit;
  const entry = items.findLast(({ path }) => path[0] === step);
  if (value !== undefined && entry?.value.start === entry?.value.end && entry)
    return [insertion(entry.headEnd, `${entry.node ? "" : ":"} ${onOneLine(value, JSON_NOTATION)}`)];
  return editInBrackets(text, { ...spanOf(text, parent), items }, edit, JSON_NOTATION);
}

/** An edit inside an alias or a merged key is for this place alone, so the place first gets a copy of its own. */
function editIn(source: Source, parent: Collection, holder: Entry | undefined, edit: Edit): Splice[] {
  const { text, document } = source;
  const [[step = "", ...rest], value] = edit;
  if (rest.length === 0) return parent.flow ? editFlow(text, parent, edit) : editBlock(text, parent, holder, edit);

  const entry = entriesOf(text, parent).findLast(({ path }) => path[0] === step);
  if (isCollection(entry?.node)) return editIn(source, entry.node, entry, [rest, value]);
  if (isAlias(entry?.node)) return [replacement(entry.value, copyOf(text, entry.node.resolve(document)))];
  const merged = `${step}: ${copyOf(text, lookUp(source, parent, step))}`;
  if (!parent.flow) return [addEntry(text, parent, merged)];
  return [insertion(spanOf(text, parent).start + 1, `${merged}, `)];
}

function settingsOf(document: Document): unknown {
  const [error] = document.errors;
  if (error) throw new Error(`line ${error.linePos?.[0].line} is not valid YAML`);
  try {
    return document.toJS({ maxAliasCount: 10_000 });
  } catch {
    throw new Error("an alias (*name) or a merge (<<) in it is not valid YAML");
  }
}

export const yaml: Format = (text) => {
  // Python takes it for a line's end and our parser does not, so we would add sections that hide the user's.
  if (/\r(?!\n)/.test(text)) throw new Error("a line ends in CR alone, not in LF or CRLF");
  const document = parse(text);
  const { contents } = document;
  return {
    settings: settingsOf(document),
    splicesFor(edit) {
      if (isCollection(contents)) return editIn({ text, document }, contents, undefined, edit);
      const lines = blockOf(text, edit[1]);
      if (!contents) return [linesAtEnd(text, lines)];
      const span = spanOf(text, contents);
      return [span.start === span.end ? linesBelow(text, span.end, lines) : replacement(span, lines)];
    },
  };
};
