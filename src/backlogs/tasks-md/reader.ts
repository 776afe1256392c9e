import type { ImportedStatus } from "../../contract/backlog.ts";
import { clip } from "../../contract/text.ts";
import type { BacklogItem, Detail } from "../backlog.ts";
import { Findings } from "../findings.ts";
import { isTick, linesOf, listItemOf, narrowed, paragraphs, textOf, titled } from "../markdown-lines.ts";
import { splitCriteria } from "../sections.ts";
import type { Reader, SourceFile } from "../source-file.ts";
import { priorityOf } from "../words.ts";
import { impliedDependencies, statedDependencies } from "./order.ts";
import { isStruckOut, lineage, outlineOf, proseOf, type Section, type Task } from "./outline.ts";

/** Each task repeats the prose of its sections. Longer prose goes to the first task alone. */
const MOST_REPEATED = 2000;

/** Kiro's marks for a task that is running or queued. */
const UNDER_WAY = ["-", "~", "/"];

const ARCHIVED_CHANGE = /(^|\/)(changes\/)?archive\/[^/]+\/[^/]+$/i;

/** Beside tasks with T-numbers, Spec Kit writes checkboxes without any, which are about the plan and are no work. */
function isChecklist({ title, tasks }: Section): boolean {
  return (
    /checklist|criteria|definition of done|チェックリスト|完了条件|检查清单/i.test(title) &&
    tasks.every(({ label }) => !label)
  );
}

function statusOf(task: Task, isArchived: boolean): ImportedStatus {
  if (isTick(task.mark)) return "done";
  return isArchived || isStruckOut(task) ? "closed" : "open";
}

function detailsOf(task: Task, file: string): Detail[] {
  const headings = lineage(task.section).flatMap(({ title }) => clip(title, 200) || []);
  const details: Detail[] = [
    ["File", file],
    ["Section", headings.join(" > ")],
    ["Story", task.story ?? ""],
    ["Status", task.mark && !isTick(task.mark) ? `[${task.mark}]` : ""],
    ["Optional", task.isOptional ? "yes" : ""],
  ];
  return details.filter(([, value]) => value);
}

/** Gives a task the prose of the sections that it is under, such as a phase's goal and checkpoint. */
function proseGiver(): (task: Task) => string {
  const repeated = new Map<Section, string>();
  return (task) => {
    const texts = lineage(task.section).map((section) => {
      const text = repeated.get(section) ?? titled(section.title || "About the file", proseOf(section));
      repeated.set(section, text.length > MOST_REPEATED ? "" : text);
      return text;
    });
    return paragraphs(...texts.reverse());
  };
}

/** A task is named by its label, or by its line if it has none or another task has that label. */
function idsOf(tasks: Task[]): Map<Task, string> {
  const taken = new Set<string>();
  return new Map(
    tasks.map((task) => {
      const { label, line } = task;
      const id = !label ? `line ${line}` : taken.has(label) ? `${label} (line ${line})` : label;
      taken.add(id);
      return [task, id];
    }),
  );
}

function tasksIn({ path, text }: SourceFile, findings: Findings): Task[] {
  const { sections, examples } = outlineOf(text);
  const isSpecKit = sections.some(({ tasks }) => tasks.some(({ label }) => label?.startsWith("T")));
  const withWork = sections.filter((section) => section.tasks.length > 0 && !(isSpecKit && isChecklist(section)));
  const used = new Set(withWork.flatMap(lineage));
  const skipped = sections.filter((section) => !used.has(section) && (section.tasks.length > 0 || proseOf(section)));
  if (skipped.length > 0) {
    const names = skipped.map(({ title, line }) => `"${clip(title, 60)}" (${line})`);
    findings.add("sections_skipped", { file: path, sections: names.join(", ") });
  }
  if (examples.length > 0) findings.add("examples_skipped", { file: path, lines: examples.join(", ") });
  return withWork.flatMap(({ tasks }) => tasks);
}

function itemsOf(file: SourceFile, list: string | undefined, findings: Findings): BacklogItem[] {
  const tasks = tasksIn(file, findings);
  const isArchived = ARCHIVED_CHANGE.test(file.path);
  const ids = idsOf(tasks);
  const idOf = (task: Task | string): string => (typeof task === "string" ? task : (ids.get(task) ?? ""));
  const stated = statedDependencies(tasks);
  const implied = impliedDependencies(tasks, stated, (task) => statusOf(task, isArchived) === "open");
  if ([...implied.values()].some((before) => before.length > 0)) findings.count("order_is_dependency");
  const proseFor = proseGiver();

  return tasks.map((task) => {
    const status = statusOf(task, isArchived);
    if (status === "closed") findings.count(isArchived ? "archived_unfinished" : "struck_out");
    if (status === "open" && task.isOptional) findings.count("put_off", { status: "optional" });
    if (status === "open" && task.mark && !UNDER_WAY.includes(task.mark))
      findings.count("unknown_status", { status: `[${task.mark}]` });
    const { description, criteria } = splitCriteria(textOf(task.body));
    const priorities = lineage(task.section).map(({ title }) => /\(Priority: ?(\w+)\)/i.exec(narrowed(title))?.[1]);
    return {
      id: idOf(task),
      isPosition: true,
      list,
      title: task.title,
      description: paragraphs(description, proseFor(task)),
      details: detailsOf(task, file.path),
      status,
      priority: priorityOf(priorities.findLast(Boolean) ?? ""),
      criteria,
      comments: [],
      dependsOn: [...new Set([...(implied.get(task) ?? []), ...(stated.get(task) ?? [])].map(idOf))],
      parent: task.parent && idOf(task.parent),
    };
  });
}

export const tasksMdReader: Reader = {
  kind: "tasks-md",
  syntax: "markdown",
  // A Backlog.md folder may hold a README or a guide with checkboxes.
  recognises: ({ path, text }) =>
    !/backlog\/(tasks|completed|drafts|archive|docs|decisions|milestones)\//i.test(path) &&
    linesOf(text).some((line) => !line.isLiteral && listItemOf(line)?.mark !== undefined),
  read(files) {
    const findings = new Findings();
    const folders = new Set<string | undefined>();
    const items = files.flatMap((file) => {
      const folder = file.path.split("/").at(-2);
      const list = folders.has(folder) ? file.path : folder;
      folders.add(folder);
      return itemsOf(file, list, findings);
    });
    return { items, remarks: findings.remarks() };
  },
};
