import type { ImportPlan } from "../../backlogs/plan.ts";
import { sentenceOf } from "../../backlogs/remarks.ts";
import { BACKLOG_KIND_NAMES } from "../../contract/backlog.ts";
import { oneLine } from "../../contract/names.ts";
import { count } from "../progress.ts";

export function counted(amount: number, one: string, several = `${one}s`): string {
  return `${count(amount)} ${amount === 1 ? one : several}`;
}

/** Each part that is not zero. */
function breakdown(parts: Record<string, number>): string {
  const named = Object.entries(parts).flatMap(([words, amount]) => (amount > 0 ? `${count(amount)} ${words}` : []));
  return named.join(", ");
}

/** What an import does or would do, with every remark. A file's text cannot add a line or steer the terminal. */
export function summaryLines({ kind, tasks, dependencies, summary, remarks }: ImportPlan): string[] {
  const { open, done, closed, alreadyImported, withoutCriteria, comments, criteria } = summary;
  const { fresh, ideas, proposals, documents } = summary;
  const { listed, child, inherited } = summary.dependencies;
  const figures = [
    tasks.length > 0 && `${counted(tasks.length, "new task")}: ${breakdown({ open, done, closed })}`,
    ideas > 0 && counted(ideas, "new idea"),
    proposals > 0 && counted(proposals, "new proposal"),
    documents > 0 && counted(documents, "new document"),
    alreadyImported > 0 && `${counted(alreadyImported, "item")} imported before, and left unchanged`,
    dependencies.length > 0 &&
      `${counted(dependencies.length, "dependency", "dependencies")}: ${breakdown({
        "from the file": listed,
        "of a parent on its child": child,
        "that a child inherits from its parent": inherited,
      })}`,
    criteria > 0 && counted(criteria, "acceptance criterion", "acceptance criteria"),
    withoutCriteria > 0 &&
      `${counted(withoutCriteria, "task")} without criteria, to be judged by title and description`,
    comments > 0 && counted(comments, "comment"),
  ];
  return [
    `Read ${counted(fresh + alreadyImported, "item")} as ${BACKLOG_KIND_NAMES[kind]}.`,
    ...figures.flatMap((figure) => (figure ? `  ${figure}` : [])),
    ...(remarks.length > 0
      ? ["", "Please note:", ...remarks.map((remark) => `  - ${oneLine(sentenceOf(remark))}`)]
      : []),
  ];
}
