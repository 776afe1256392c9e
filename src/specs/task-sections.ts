import { readFile } from "node:fs/promises";
import { isTick, paragraphs, textOf } from "../backlogs/markdown-lines.ts";
import { BacklogError } from "../backlogs/remarks.ts";
import { decodeText } from "../backlogs/source-file.ts";
import { isStruckOut, lineage, outlineOf, proseOf, type Section, type Task } from "../backlogs/tasks-md/outline.ts";
import { ClientError } from "../client/errors.ts";
import { LIMITS } from "../contract/api.ts";
import { clip } from "../contract/text.ts";

/** What a section of tasks.md and its task draft have in common. */
export interface TaskText {
  title: string;
  description?: string;
  acceptanceCriteriaItems: { description: string; required?: boolean; check?: string | null }[];
}

export interface TaskSection {
  /** Its heading without the number, so that it lasts when sections are renumbered. */
  name: string;
  text: TaskText;
  /** Every checkbox is ticked. */
  isDone: boolean;
}

export interface TasksFile {
  sections: TaskSection[];
  /** The headings whose text belongs to no draft. */
  leftOut: string[];
}

function criterionOf({ label, title, body, isOptional }: Task): string {
  return [[label, title, isOptional && "(optional)"].filter(Boolean).join(" "), textOf(body)].join("\n").trim();
}

/** The file's own `heading`, such as "Tasks", says nothing about a section. */
function titleOf(section: Section, slug: string, heading?: Section): string {
  const named = lineage(section).filter((one) => one.title && one !== heading);
  return clip(named.map(({ title }) => title).join(": ") || `Tasks: ${slug}`, 400);
}

/** One, unless it has more checkboxes than a task can have criteria. */
function partsOf(section: Section, slug: string, heading?: Section): Omit<TaskSection, "name">[] {
  const tasks = section.tasks.filter((task) => criterionOf(task) && !isStruckOut(task));
  const description = paragraphs(
    `From tasks.md of the OpenSpec change \`${slug}\`.`,
    ...lineage(section).map(proseOf),
    ...section.tasks.filter(isStruckOut).map(criterionOf),
  );
  return Array.from({ length: Math.ceil(tasks.length / LIMITS.criteria) }, (_, index) => {
    const own = tasks.slice(index * LIMITS.criteria, (index + 1) * LIMITS.criteria);
    const title = titleOf(section, slug, heading) + (index > 0 ? ` (part ${index + 1})` : "");
    const acceptanceCriteriaItems = own.map((task) => ({ description: criterionOf(task) }));
    return { text: { title, description, acceptanceCriteriaItems }, isDone: own.every(({ mark }) => isTick(mark)) };
  });
}

export function taskSectionsIn(markdown: string, slug: string): TasksFile {
  const all = outlineOf(markdown).sections;
  const heading = all[1]?.level === 1 && !/^\d/.test(all[1].title) ? all[1] : undefined;
  const parts = new Map(all.map((section) => [section, partsOf(section, slug, heading)]));
  const used = new Set(all.filter((section) => parts.get(section)?.length).flatMap(lineage));
  const seen = new Map<string, number>();
  const sections = [...parts.values()].flat().map((part) => {
    const name = part.text.title.toLowerCase().replace(/(?<=^|: )\d[\d.]*\s+/g, "");
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return { ...part, name: count > 1 ? `${name} (${count})` : name };
  });
  const unused = all.filter((section) => !used.has(section) && (section.tasks.length > 0 || proseOf(section)));
  return { sections, leftOut: unused.flatMap(({ title }) => title || []) };
}

export async function readTaskSections(path: string, slug: string): Promise<TasksFile> {
  try {
    return taskSectionsIn(decodeText({ path, bytes: await readFile(path) }), slug);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (!code && !(cause instanceof BacklogError)) throw cause;
    throw new ClientError(code ? `${path} cannot be read (${code}).` : (cause as Error).message, { cause });
  }
}
