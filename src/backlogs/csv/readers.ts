import { distinct } from "../../contract/collections.ts";
import type { Backlog, BacklogComment, BacklogCriterion, BacklogItem, Detail } from "../backlog.ts";
import { criteriaInCell } from "../criteria-cell.ts";
import { instantOf } from "../fields.ts";
import { Findings } from "../findings.ts";
import { withoutInnerGuards } from "../formula-guard.ts";
import { criteriaIn, splitCriteria } from "../sections.ts";
import type { Reader, SourceFile } from "../source-file.ts";
import { dictionary, fold } from "../words.ts";
import { Cells } from "./cells.ts";
import { columnsOf, type Writer, writerOf } from "./columns.ts";
import { jiraToMarkdown } from "./jira-markup.ts";
import { Links } from "./links.ts";
import { takeStatus } from "./status.ts";
import { excerptOf, headerOf, readTables } from "./table.ts";

/** Jira, Linear and any other table are read by the same names of columns, and differ in how cells are written. */

/** The date is in the site's own format, and the text may hold semicolons too. */
const JIRA_COMMENT = /^(?=[^;\n]*(?:\d:\d\d|\d[/.-]\w+[/.-]\d))([^;\n]{6,40});([^;\n]{0,128});(.*)$/s;
/** An export does not name its site, except in the address of an attachment. */
const JIRA_ATTACHMENT = /;(https?:\/\/[^\s;]+?)\/(?:rest\/api\/\d\/attachment|secure\/attachment)\//;
/** Besides the signs that start a formula in any spreadsheet. */
const LINEAR_GUARD = /^'(?=[<>＜＞≤≥≠±÷×∑√∏])/;

function hoursOf(text: string): number | undefined {
  // In 1,500 and 1.500 the mark may group thousands.
  return /^(?:\d{1,6}(?:[.,](?:\d\d?|\d{4,}))?|0[.,]\d{3})$/.test(text) ? Number(text.replace(",", ".")) : undefined;
}

function jiraComment(cell: string): BacklogComment {
  const [, date, author, markup = cell] = JIRA_COMMENT.exec(cell) ?? [];
  const createdAt = date && instantOf(date);
  const text = jiraToMarkdown(markup);
  return { author: author || undefined, createdAt, text: date && !createdAt ? `${text}\n\n(${date})` : text };
}

/** Only Chorus's own export can name a check, which is a command that a daemon runs. */
function takeText(cells: Cells, writer: Writer): { description: string; criteria: BacklogCriterion[] } {
  const [description = "", criteria = ""] = [cells.take("description"), cells.take("criteria")];
  if (writer === "chorus") return { description, criteria: criteriaInCell(criteria) ?? criteriaIn(criteria) };
  const asMarkdown = writer === "jira" ? jiraToMarkdown : (text: string) => text;
  const split = splitCriteria(asMarkdown(description));
  return { description: split.description, criteria: [...criteriaIn(asMarkdown(criteria)), ...split.criteria] };
}

const sumWord = dictionary({
  sum: "total, totals, grand total, subtotal, sum, Summe, Gesamt, итого, 合計, 合计, 总计, 합계",
});

/** A row with a description but no title is an item, which the plan names by its description. */
function whyNoItem(cells: Cells): "row_without_title" | "row_of_totals" | undefined {
  const title = cells.peek("title") ?? "";
  if (cells.peek("description") || (title && cells.peek("id"))) return undefined;
  return sumWord(title) ? "row_of_totals" : /^[\s`~=_*-]*$/.test(title) ? "row_without_title" : undefined;
}

interface Entry {
  cells: Cells;
  writer: Writer;
  name: Pick<BacklogItem, "id" | "isPosition" | "number" | "title">;
  /** Other names by which a link may lead to it. */
  serial?: string;
  epicName?: string;
}

function entryOf(cells: Cells, writer: Writer, index: number): Entry {
  const key = cells.take("id");
  const serial = key && writer !== "jira" ? cells.peek("serial") : cells.take("serial");
  const id = key ?? serial ?? `row ${index + 1}`;
  const digits = /^(?:[A-Za-z]\w*-|#)?(\d{1,7})$/.exec(key ?? "")?.[1];
  const name = {
    id,
    isPosition: key === undefined,
    number: Number(digits) || undefined,
    title: cells.take("title") ?? "",
  };
  return { cells, writer, name, serial, epicName: cells.peek("epicName") };
}

const noPriority = dictionary({ none: "no priority, none" });

function itemOf({ cells, writer, name }: Entry, links: Links, findings: Findings): BacklogItem {
  const details: Detail[] = [];
  const priority = cells.take("priority") ?? "";
  const item = {
    ...name,
    ...takeText(cells, writer),
    ...links.take(cells),
    status: takeStatus(cells, writer, findings, details),
    priority: noPriority(priority) ? undefined : findings.priority(priority, details),
    storyPoints: cells.takeAs("agentHours", hoursOf),
    comments: cells.takeAll("comment").map(({ value }) => (writer === "jira" ? jiraComment(value) : { text: value })),
    url: cells.take("url"),
    createdAt: cells.takeAs("created", instantOf),
  };
  const others = cells.details().filter(([label, value]) => fold(label) !== "votes" || value !== "0");
  return { ...item, details: [...details, ...others] };
}

function addJiraAddresses(items: readonly BacklogItem[]): void {
  const [site, ...others] = distinct(
    items.flatMap(({ details }) => details.flatMap(([, value]) => JIRA_ATTACHMENT.exec(value)?.[1] ?? [])),
  );
  if (!site || others.length > 0) return;
  for (const item of items) if (!item.isPosition) item.url ??= `${site}/browse/${encodeURIComponent(item.id)}`;
}

/** `Cells` takes off the leading apostrophe that any writer may add. */
function withoutGuardsOf(writer: Writer, cell: string): string {
  if (writer === "chorus") return withoutInnerGuards(cell);
  return writer === "linear" ? cell.replace(LINEAR_GUARD, "") : cell;
}

function read(files: SourceFile[], kind: Exclude<Writer, "chorus">): Omit<Backlog, "kind"> {
  const sheets = files.map(({ text }) => readTables(text));
  const findings = new Findings();
  const entries: Entry[] = [];
  const leftOut = new Set<string>();
  const unclear = new Set<string>();

  for (const { header, rows } of sheets.flatMap(({ tables }) => tables)) {
    const columns = columnsOf(header);
    const writer = kind === "csv" && writerOf(header) === "chorus" ? "chorus" : kind;
    for (const { line, cells: written } of rows) {
      const cells = new Cells(
        written.map((cell) => withoutGuardsOf(writer, cell)),
        columns,
      );
      const fault = whyNoItem(cells);
      if (fault) {
        findings.add(fault, { line, text: excerptOf(written) });
        continue;
      }
      for (const { column } of cells.takeAll("leftOut")) leftOut.add(column.name);
      for (const { column } of cells.all("unclearLink")) unclear.add(column.name);
      entries.push(entryOf(cells, writer, entries.length));
    }
  }

  const links = new Links(
    entries.map(({ name }) => [name.id, name.id]),
    entries.map(({ name, serial }) => [serial, name.id]),
    entries.map(({ name, epicName }) => [epicName, name.id]),
    entries.map(({ name }) => [name.title, name.id]),
  );
  const items = entries.map((entry) => itemOf(entry, links, findings));
  if (kind === "jira") addJiraAddresses(items);
  for (const column of unclear) findings.add("unclear_link_column", { column });
  if (leftOut.size > 0) findings.add("columns_left_out", { columns: [...leftOut].join(", ") });
  return { items, remarks: [...sheets.flatMap(({ remarks }) => remarks), ...findings.remarks()] };
}

function trackerReader(kind: "jira" | "linear"): Reader {
  return {
    kind,
    syntax: "table",
    recognises: ({ text }) => writerOf(headerOf(text) ?? []) === kind,
    read: (files) => read(files, kind),
  };
}

export const jiraReader = trackerReader("jira");
export const linearReader = trackerReader("linear");

export const csvReader: Reader = {
  kind: "csv",
  syntax: "table",
  recognises: ({ text }) => headerOf(text) !== undefined,
  read: (files) => read(files, "csv"),
};
