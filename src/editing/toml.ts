import { parseDocument, type TomlDocument } from "@decimalturn/toml-patch";
import { isRecord } from "../contract/collections.ts";
import { editInBrackets, type Item, type Notation, onOneLine, startsWith, type Value } from "./brackets.ts";
import type { Edit, Format, Path } from "./edits.ts";
import { indentAt, insertion, lineStart, linesAtEnd, linesBelow, removal, type Span, type Splice } from "./splices.ts";

type Block = TomlDocument["cst"][number];
type KeyValue = Extract<Block, { equals: number }>;

/** A heading and the keys under it, each with its path from the top. The first section has no heading. */
interface Section {
  path: Path;
  heading?: Span;
  rows: Item[];
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join(".");
}

const NOTATION: Notation = { label: (path) => `${dotted(path)} = ` };

export function tomlValue(value: unknown): string {
  return onOneLine(value, NOTATION);
}

function sectionsOf(text: string, blocks: Block[]): Section[] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offsetOf = ({ line, column }: Block["loc"]["start"]): number => (lineStarts[line - 1] ?? 0) + column;
  const spanOf = ({ loc }: Pick<Block, "loc">): Span => ({ start: offsetOf(loc.start), end: offsetOf(loc.end) });

  function treeOf(node: KeyValue["value"]): Value {
    const entries = "items" in node ? node.items.map(({ item }) => item as KeyValue | KeyValue["value"]) : undefined;
    const items = entries?.map((entry, place) =>
      "equals" in entry ? itemOf(entry, []) : { ...spanOf(entry), path: [place], value: treeOf(entry) },
    );
    return { ...spanOf(node), items };
  }

  function itemOf(row: KeyValue, above: Path): Item {
    return { ...spanOf(row), path: [...above, ...row.key.value], value: treeOf(row.value) };
  }

  const rowsOf = (rows: Block[], path: Path): Item[] =>
    rows.flatMap((row) => ("equals" in row ? itemOf(row, path) : []));
  const tables = blocks.filter((block) => "items" in block);
  return [
    { path: [], rows: rowsOf(blocks, []) },
    ...tables.map(({ key, items }) => ({
      path: key.item.value,
      heading: spanOf(key),
      rows: rowsOf(items, key.item.value),
    })),
  ];
}

/** The blank line that sets a heading off goes with it. */
function headingRemoval(text: string, heading: Span): Splice {
  const above = text.slice(0, lineStart(text, heading.start));
  const blank = /(?<=\n)\r?\n$/.exec(above)?.index;
  const isAlone = /^[ \t]*(?:[\r\n]|$)/.test(text.slice(heading.end));
  return removal(text, { start: isAlone ? (blank ?? heading.start) : heading.start, end: heading.end });
}

/** Removes the last heading or row at or under `path`. */
function removeLast(text: string, sections: Section[], path: Path): Splice[] {
  for (const section of sections.toReversed()) {
    const row = section.rows.findLast((each) => startsWith(each.path, path));
    if (row) return [removal(text, row)];
    if (section.heading && startsWith(section.path, path)) return [headingRemoval(text, section.heading)];
  }
  return [];
}

/** It goes above the first heading, and above the comments that lead into that heading. */
function firstRowAtTop(text: string, heading: Span | undefined, row: string): Splice {
  if (!heading) return linesAtEnd(text, row);
  const throughLastBlankLine = /^(?:.*\n)?[ \t]*\r?\n/s.exec(text.slice(0, heading.start))?.[0] ?? "";
  return insertion(throughLastBlankLine.length, `${row}\n\n`);
}

/** A row goes beside the others of its table. A table that has no place yet gets a heading at the end. */
function addRow(text: string, sections: Section[], [path, value]: Edit): Splice {
  const [only, ...others] = isRecord(value) ? Object.entries(value) : [];
  if (only && others.length === 0) return addRow(text, sections, [[...path, only[0]], only[1]]);

  const table = path.slice(0, -1);
  const row = (under: Path): string => NOTATION.label(path.slice(under.length)) + tomlValue(value);
  for (const section of sections.filter((each) => startsWith(table, each.path))) {
    const heading = section.path.length === table.length ? section.heading : undefined;
    const above = section.rows.findLast((each) => startsWith(each.path, table)) ?? heading;
    if (above) return linesBelow(text, above.end, indentAt(text, above.start) + row(section.path));
  }
  if (table.length === 0) return firstRowAtTop(text, sections[1]?.heading, row(table));
  return linesAtEnd(text, `${text.trim() ? "\n" : ""}[${dotted(table)}]\n${row(table)}`);
}

function read(text: string): { settings: unknown; blocks: Block[] } {
  try {
    const document = parseDocument(text);
    // The parser's tables have no prototype, and so would not equal ours.
    return { settings: structuredClone(document.toJsObject), blocks: document.cst };
  } catch (error) {
    const { line } = error as { line?: number };
    throw new Error(`${line ? `line ${line}` : "it"} is not valid TOML`);
  }
}

export const toml: Format = (text) => {
  const { settings, blocks } = read(text);
  return {
    settings,
    splicesFor([path, value]) {
      const sections = sectionsOf(text, blocks);
      const holder = sections.flatMap(({ rows }) => rows).find((row) => startsWith(path, row.path));
      const inside = path.slice(holder?.path.length);
      if (holder && (value !== undefined || inside.length > 0))
        return editInBrackets(text, holder.value, [inside, value], NOTATION);
      return value === undefined ? removeLast(text, sections, path) : [addRow(text, sections, [path, value])];
    },
  };
};
