import { stringify } from "csv-stringify/browser/esm/sync";
import { criteriaCell } from "./criteria-cell.ts";
import type { ProjectPages } from "./export-pages.ts";
import { withFormulaGuard } from "./formula-guard.ts";

const COLUMNS = [
  "Key",
  "Title",
  "Status",
  "Priority",
  "Agent hours",
  "Assignee",
  "Idea",
  "Depends on",
  "Description",
  "Acceptance criteria",
  "Created",
] as const;

type Row = Record<(typeof COLUMNS)[number], string | number | null>;

/** Without it, Excel reads the file in the computer's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";

function line(cells: readonly Row[keyof Row][]): string {
  return stringify([cells], {
    record_delimiter: "windows",
    quoted_match: /[;\t\r\n]|^\s|\s$/,
    cast: { string: withFormulaGuard },
  });
}

export async function readTaskRows(pages: ProjectPages): Promise<Row[]> {
  const ideas = new Map((await pages.records("idea")).map(({ uuid, key, title }) => [uuid, `${key} ${title}`]));
  const inputs = new Map<string | null, string[]>(
    (await pages.records("proposal")).map(({ uuid, inputUuids }) => [uuid, inputUuids]),
  );
  const tasks = await pages.records("task");
  const keys = new Map(tasks.map(({ uuid, key }) => [uuid, key]));
  const namesOf = (uuids: string[], names: Map<string, string>): string =>
    uuids.flatMap((uuid) => names.get(uuid) ?? []).join(", ");
  return tasks.map((task) => ({
    Key: task.key,
    Title: task.title,
    Status: task.status,
    Priority: task.priority,
    "Agent hours": task.storyPoints,
    Assignee: task.assignee,
    Idea: namesOf(inputs.get(task.proposalUuid) ?? [], ideas),
    "Depends on": namesOf(task.dependsOn, keys),
    Description: task.description,
    "Acceptance criteria": criteriaCell(task.criteria),
    Created: task.createdAt,
  }));
}

export function csvPieces(rows: readonly Row[]): string[] {
  return [BYTE_ORDER_MARK + line(COLUMNS), ...rows.map((row) => line(COLUMNS.map((column) => row[column])))];
}
