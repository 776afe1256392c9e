// This build of the parser brings its own Buffer, so it runs in a browser as well as in Node.
import { CsvError, parse } from "csv-parse/browser/esm/sync";
import { BacklogError, type Remark, remark } from "../remarks.ts";
import { fold } from "../words.ts";
import { fieldsNamedIn } from "./columns.ts";

export interface Row {
  /** The line of the file on which it starts. */
  line: number;
  cells: string[];
}

export interface Table {
  header: string[];
  rows: Row[];
}

const DELIMITERS = [",", ";", "\t"];
/** For a file of one column, in which a comma separates nothing. */
const NO_DELIMITER = "\u001f";
/** Excel takes the delimiter from such a first line. */
const DELIMITER_LINE = /^"?sep=(.)"?[,;\t]*(?=\n)/i;
const HEADER_WITHIN = { rows: 30, characters: 200_000 };

const filled = (cells: string[]): string[] => cells.filter((cell) => cell.trim());

/** Enough of a row to find it again. */
export function excerptOf(cells: string[]): string {
  const text = filled(cells).join(", ").replace(/\s+/g, " ").trim();
  return text.length > 80 ? `${text.slice(0, 80)}…` : text;
}

/**
 * The parser is told to accept stray quotation marks, as in `5" screen` or `"Save" does nothing`. It then also lets the
 * next row's opening mark end a cell that was never closed, which would swallow the cells in between.
 */
function checkedCell(cell: string, raw: string, delimiter: string, line: number): string {
  if (!cell.startsWith('"') || raw.includes(`"${cell.replaceAll('"', '""')}"`)) return cell;
  const beforeSpaces = /^"(.*)" +$/s.exec(cell)?.[1];
  if (beforeSpaces !== undefined) return beforeSpaces;
  const quoted = cell.slice(0, cell.lastIndexOf('"'));
  if (quoted.includes("\n") || quoted.includes(delimiter)) throw new BacklogError("unclosed_quote", { line });
  return cell;
}

/** Calls `onRow` for each row that is not empty. */
function parseRows(text: string, delimiter: string, onRow: (row: Row) => void, limit?: number): void {
  let line = 1;
  const onRecord = ({ record, raw }: { record: string[]; raw: string }): null => {
    const cells = record.map((cell) => checkedCell(cell, raw, delimiter, line));
    if (cells.some((cell) => cell.trim())) onRow({ line, cells });
    line += raw.split("\n").length - 1;
    return null;
  };
  // The parser would encode text by way of an array with a number for each byte.
  const bytes = new TextEncoder().encode(text);
  try {
    const leniency = { relax_column_count: true, relax_quotes: true, ltrim: true };
    // With `raw`, the parser passes each record together with its text, which its types do not say.
    parse(bytes, {
      delimiter,
      record_delimiter: "\n",
      to: limit,
      raw: true,
      on_record: onRecord as never,
      ...leniency,
    });
  } catch (error) {
    const isUnclosed = error instanceof CsvError && error.code === "CSV_QUOTE_NOT_CLOSED";
    throw isUnclosed ? new BacklogError("unclosed_quote", { line }) : error;
  }
}

function firstRows(text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  try {
    parseRows(text.slice(0, HEADER_WITHIN.characters), delimiter, (row) => rows.push(row), HEADER_WITHIN.rows);
  } catch (error) {
    // The delimiter may be the wrong one, or the text cut inside a cell. A real fault shows when all of it is parsed.
    if (!(error instanceof BacklogError)) throw error;
  }
  return rows;
}

/**
 * Finds the header, and with it the delimiter. Other rows may hold a column's name too: "Summary" above the header, or
 * "Task" below it. So it is the first row with such names, unless that has few and a later one is wider.
 */
function findHeader(text: string, delimiters: string[]) {
  const candidates = delimiters
    .flatMap((delimiter) =>
      firstRows(text, delimiter).map((row) => ({ ...row, delimiter, fields: fieldsNamedIn(row.cells) })),
    )
    .filter(({ fields }) => fields.has("title") || fields.size > 1)
    .sort((one, other) => one.line - other.line);
  let [best] = candidates;
  for (const next of candidates) {
    if (best?.fields.has("title") && best.fields.size > 2) break;
    if (best && next.fields.size >= best.fields.size && filled(next.cells).length > filled(best.cells).length)
      best = next;
  }
  return best?.fields.has("title") ? best : undefined;
}

function prepare(text: string): { text: string; delimiters: string[] } {
  const declared = DELIMITER_LINE.exec(text)?.[1];
  return { text: text.replace(DELIMITER_LINE, ""), delimiters: declared ? [declared] : DELIMITERS };
}

export function headerOf(source: string): string[] | undefined {
  const { text, delimiters } = prepare(source);
  return findHeader(text, delimiters)?.cells;
}

/** An unquoted delimiter inside a cell moves the rest of its row to the right. */
function checkWidths({ header, rows }: Table): Remark[] {
  const longer = rows.filter(({ cells }) => cells.length > header.length);
  for (const { line, cells } of longer) {
    if (filled(cells.slice(header.length)).length === 0) continue;
    throw new BacklogError("row_too_long", { line, found: cells.length, expected: header.length });
  }
  // Some programs end every row with a delimiter.
  const allAlike = rows.length > 1 && rows.every(({ cells }) => cells.length === rows[0]?.cells.length);
  return allAlike ? [] : longer.map(({ line }) => remark("row_may_be_shifted", { line }));
}

/**
 * Reads a CSV file as people save it, from text whose lines end in LF. There are several tables if exports were pasted one below the other, each with
 * its header, as people do when their tracker limits the rows of one export.
 */
export function readTables(source: string): { tables: Table[]; remarks: Remark[] } {
  const { text, delimiters } = prepare(source);
  const header = findHeader(text, delimiters);
  if (!header) throw new BacklogError("no_title_column", { start: excerptOf(text.trimStart().split("\n", 1)) });

  const firstNames = header.cells.slice(0, 3).map(fold);
  const isAnotherHeader = (cells: string[]) =>
    header.fields.size > 1 &&
    firstNames.every((name, index) => fold(cells[index] ?? "") === name) &&
    fieldsNamedIn(cells).has("title");
  const tables: Table[] = [];
  const remarks: Remark[] = [];
  parseRows(text, header.cells.length > 1 ? header.delimiter : NO_DELIMITER, ({ line, cells }) => {
    if (line < header.line) remarks.push(remark("line_above_header", { line, text: excerptOf(cells) }));
    else if (tables.length === 0 || isAnotherHeader(cells)) {
      if (tables.length > 0) remarks.push(remark("repeated_header", { line }));
      tables.push({ header: cells.map((name) => name.replace(/\s+/g, " ").trim()), rows: [] });
    } else tables.at(-1)?.rows.push({ line, cells });
  });
  return { tables, remarks: remarks.concat(tables.flatMap(checkWidths)) };
}
