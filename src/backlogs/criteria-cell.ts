import type { ExportedCriterion } from "../contract/project-export.ts";
import type { BacklogCriterion } from "./backlog.ts";

/**
 * A task's criteria in one cell of Chorus's CSV, for a person to read and for an import to take back:
 *
 *     1. The total includes tax,
 *        also for gift cards.
 *        $ npm test -- tax
 *     2. (optional) It is cached.
 *
 * A backslash comes before any text that would otherwise read as one of these marks.
 */

const INDENT = "   ";
const OPTIONAL = "(optional) ";
const CHECK = "$ ";

const LOOKS_LIKE_A_MARK = /^\\*(?:\(optional\) |\$ )/;
const ESCAPED_MARK = /^\\(?=\\*(?:\(optional\) |\$ ))/;

export function criteriaCell(criteria: readonly ExportedCriterion[]): string {
  const items = criteria.map(({ description, required, check }, index) => {
    const text = description.split("\n").map((line) => line.replace(LOOKS_LIKE_A_MARK, "\\$&"));
    const command = check ? check.split("\n").map((line) => CHECK + line) : [];
    return `${index + 1}. ${required ? "" : OPTIONAL}${[...text, ...command].join(`\n${INDENT}`)}`;
  });
  return items.join("\n");
}

/** Undefined for a cell that `criteriaCell` did not write. */
export function criteriaInCell(cell: string): BacklogCriterion[] | undefined {
  const items: { text: string[]; command: string[]; required: boolean }[] = [];
  for (const line of cell.split("\n")) {
    const number = `${items.length + 1}. `;
    const last = items.at(-1);
    if (line.startsWith(number)) {
      const required = !line.startsWith(OPTIONAL, number.length);
      items.push({ text: [line.slice(number.length + (required ? 0 : OPTIONAL.length))], command: [], required });
    } else if (!last || !(line.startsWith(INDENT) || line.trim() === "")) return undefined;
    else if (line.startsWith(INDENT + CHECK)) last.command.push(line.slice(INDENT.length + CHECK.length));
    else last.text.push(line.slice(INDENT.length));
  }
  return items.map(({ text, command, required }) => ({
    description: text.map((line) => line.replace(ESCAPED_MARK, "")).join("\n"),
    required,
    check: command.join("\n") || undefined,
  }));
}
