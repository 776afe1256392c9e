import { narrowed } from "../markdown-lines.ts";
import type { Task } from "./outline.ts";

/** In a tasks.md the order is a dependency. This says it with as few links as it can. */

const LABEL = /(?:T-?\d+[a-z]?(?:\.\d+)*|\d+(?:\.\d+)*)/.source;
const RANGE = new RegExp(`(${LABEL})(?:\\s*(?:[-–~〜]|to|through)\\s*(${LABEL}))?`, "gi");
const STATED = new RegExp(
  `(?:depends(?: on)?|dependenc(?:y|ies)|blocked by|依存(?:関係)?|依赖)[*_:\\s]+(?:tasks? )?(${LABEL}(?:(?:[-–~〜,、&\\s]|and|to|through)+${LABEL})*)(\\s*(?:[)_*;\\n]|\\.(?!\\d)|$))?`,
  "gi",
);

/** Between two groups of parallel tasks, more links than this would say little and fill the graph. */
const MOST_LINKS_BETWEEN_GROUPS = 100;

function isWithin(task: Task | undefined, other: Task): boolean {
  return task !== undefined && (task === other || isWithin(task.parent, other));
}

/** What "(depends on T012, T014-T016)" names: tasks, or labels that the file lacks. */
export function statedDependencies(tasks: Task[]): Map<Task, (Task | string)[]> {
  const places = new Map(tasks.map(({ label }, index) => [label, index] as const).reverse());
  const named = (first: string, last = first): (Task | string)[] => {
    const [from, to] = [places.get(first), places.get(last)];
    if (from !== undefined && to !== undefined && from <= to) return tasks.slice(from, to + 1);
    return [...new Set([first, last])].map((label) => tasks[places.get(label) ?? -1] ?? label);
  };
  const statedBy = (task: Task): (Task | string)[] => {
    const text = [task.title, ...task.body.flatMap((line) => (line.isLiteral ? [] : line.text))].join("\n");
    return [...narrowed(text).matchAll(STATED)].flatMap(([, list = "", end]) => {
      // Without a T, it takes the end of the phrase to tell "depends on 3" from "depends on 3 services".
      if (end === undefined && !/^T/i.test(list)) return [];
      return [...list.toUpperCase().matchAll(RANGE)].flatMap(([, first = "", last]) => named(first, last));
    });
  };
  // A parent waits for its subtasks anyway, so they cannot wait for it.
  const isKin = (task: Task, other: Task | string): boolean =>
    typeof other !== "string" && (isWithin(task, other) || isWithin(other, task));
  return new Map(tasks.map((task) => [task, statedBy(task).filter((other) => !isKin(task, other))]));
}

/** The tasks that wait, by what the file states, for one further down. To wait for them could close a cycle. */
function outOfOrder(roots: Task[], stated: Map<Task, (Task | string)[]>): Set<Task> {
  const late = new Set<Task>();
  const heldUp = new Set<Task>();
  function visit(task: Task): void {
    const waitsAhead = stated
      .get(task)
      ?.some((other) => typeof other !== "string" && (other.line > task.line || heldUp.has(other)));
    if (waitsAhead || (task.parent && heldUp.has(task.parent))) heldUp.add(task);
    task.children.forEach(visit);
    if (!waitsAhead && !task.children.some((child) => late.has(child))) return;
    late.add(task);
    heldUp.add(task);
  }
  roots.forEach(visit);
  return late;
}

/** Parallel tasks that follow each other under one heading are a group. Any other task is a group of one. */
function groupsOf(siblings: Task[]): Task[][] {
  const groups: Task[][] = [];
  for (const [index, task] of siblings.entries()) {
    const previous = siblings[index - 1];
    if (task.isParallel && previous?.isParallel && previous.section === task.section) groups.at(-1)?.push(task);
    else groups.push([task]);
  }
  return groups;
}

/**
 * Each open task waits for the group of siblings before its own. Finished tasks are passed over, since to wait for one
 * would hold nothing back. That a parent waits for its children, and they for what it waits for, is left to the import.
 */
export function impliedDependencies(
  tasks: Task[],
  stated: Map<Task, (Task | string)[]>,
  isOpen: (task: Task) => boolean,
): Map<Task, Task[]> {
  const roots = tasks.filter(({ parent }) => !parent);
  const late = outOfOrder(roots, stated);
  const waits = new Map<Task, Task[]>();

  /** Returns what has to be finished for the task to be. */
  function place(task: Task, before: Task[]): Task[] {
    if (isOpen(task)) waits.set(task, before);
    const lastChildren = chain(task.children, isOpen(task) ? [] : before);
    if (late.has(task)) return [];
    return isOpen(task) ? [task] : lastChildren;
  }

  function chain(siblings: Task[], start: Task[]): Task[] {
    let last: Task[] = [];
    for (const group of groupsOf(siblings)) {
      let before = last.length > 0 ? last : start;
      const ends = group.flatMap((task) => {
        const own = place(task, before);
        if (own.length > 0 && before.length > 1 && before.length * group.length > MOST_LINKS_BETWEEN_GROUPS)
          before = own;
        return own;
      });
      if (ends.length > 0) last = ends;
    }
    return last;
  }

  chain(roots, []);
  return waits;
}
