import { looseFrontMatter } from "../loose-front-matter.ts";
import { headingOf, isBlank, type Line, linesOf, listItemOf, narrowed, textOf } from "../markdown-lines.ts";
import { announcesCriteria } from "../sections.ts";

/** A heading, and what is under it up to the next heading of any rank. The first section has no heading. */
export interface Section {
  title: string;
  level: number;
  line: number;
  parent?: Section;
  /** The lines that belong to no task. */
  prose: Line[];
  /** Nested ones too, in the order of the file. */
  tasks: Task[];
}

export interface Task {
  /** `T012` or `1.2`. */
  label?: string;
  line: number;
  indent: number;
  mark: string;
  title: string;
  /** Spec Kit's `[P]`, or `(P)`. */
  isParallel: boolean;
  /** Kiro's `- [ ]*`. */
  isOptional: boolean;
  /** Spec Kit's `[US1]`. */
  story?: string;
  body: Line[];
  section: Section;
  parent?: Task;
  children: Task[];
}

export interface Outline {
  sections: Section[];
  /** The lines of checkboxes in code fences and comments. */
  examples: number[];
}

/** A bare number takes a dot after it, so that "3 retries at most" has no label. */
const LABEL =
  /^(?:\*\*|\[)?(?:task )?(T-?\d+[a-z]?(?:\.\d+)*|\d+(?:\.\d+)+[a-z]?|\d+(?=[.):]))(?![\w%-])[.):]?(?:\*\*|\])?:?\s*(?:[-–—] )?/i;
const TAG = /^(?:\[(P|US\d+)\]|\((P)\))\s*/i;

type Wording = Pick<Task, "label" | "title" | "isParallel" | "isOptional" | "story">;

function wordingOf(afterBox: string): Wording {
  const star = /^(\\?\*(?!\*)|\s+\\?\*(?=\s))/.exec(narrowed(afterBox))?.[0] ?? "";
  let title = afterBox.slice(star.length).trim();
  const take = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(narrowed(title));
    if (match) title = title.slice(match[0].length);
    return match;
  };
  const tags: string[] = [];
  const takeTags = (): void => {
    for (let tag = take(TAG); tag; tag = take(TAG)) tags.push((tag[1] ?? tag[2] ?? "").toUpperCase());
  };
  takeTags();
  const [typed = "", label] = take(LABEL) ?? [];
  takeTags();
  // The bold that began before the label ends in the title.
  if (typed.split("**").length === 2) title = title.replace("**", "");
  return {
    label: label?.toUpperCase(),
    title: title.replace(/^\*\*([^*]+)\*\*$/, "$1"),
    isParallel: tags.includes("P"),
    isOptional: star !== "",
    story: tags.filter((tag) => tag !== "P").join(", ") || undefined,
  };
}

/** Kiro does not indent: 1.1 belongs to the 1 above it by its number alone. */
function parentOf({ indent, label }: Pick<Task, "indent" | "label">, previous: Task | undefined): Task | undefined {
  let parent = previous;
  while (parent && parent.indent + 2 > indent && !(parent.label && label?.startsWith(`${parent.label}.`)))
    parent = parent.parent;
  return parent;
}

/** A long title is wrapped onto the next lines. */
function continuesTitle(task: Task, line: Line): boolean {
  const isPlain = !line.isLiteral && !isBlank(line) && !listItemOf(line) && !/^\s*([*_>|<]|\S+:\s)/.test(line.text);
  return isPlain && task.body.length === 0 && task.children.length === 0 && !announcesCriteria(line);
}

/** The front matter is left out. */
function contentOf(text: string): Line[] {
  const head = text.slice(0, text.length - looseFrontMatter(text).body.length);
  return linesOf(text).slice(head.split("\n").length - 1);
}

/** Every line of a tasks.md ends up in a section's title, its prose or one of its tasks. */
export function outlineOf(text: string): Outline {
  let section: Section = { title: "", level: 0, line: 1, prose: [], tasks: [] };
  const outline: Outline = { sections: [section], examples: [] };
  /** The task that the lines are going to, and the indentation of its "Acceptance criteria" while they last. */
  let open: Task | undefined;
  let criteriaAt: number | undefined;
  let wasLiteral = false;

  for (const line of contentOf(text)) {
    const heading = headingOf(line);
    const item = listItemOf(line);
    if (line.isLiteral && item?.mark !== undefined) outline.examples.push(line.number);
    const staysPut = isBlank(line) || (line.isLiteral && wasLiteral);
    wasLiteral = line.isLiteral;
    if (!staysPut && criteriaAt !== undefined && line.indent < criteriaAt) criteriaAt = undefined;
    const wording = item?.mark === undefined || line.isLiteral ? undefined : wordingOf(item.text);

    if (heading) {
      let parent: Section | undefined = section;
      while (parent && parent.level >= heading.level) parent = parent.parent;
      section = { ...heading, line: line.number, parent, prose: [], tasks: [] };
      outline.sections.push(section);
      open = criteriaAt = undefined;
    } else if (wording && (criteriaAt === undefined || wording.label)) {
      const { indent, number } = line;
      const parent = parentOf({ indent, label: wording.label }, section.tasks.at(-1));
      open = { ...wording, line: number, indent, mark: item?.mark ?? "", body: [], section, parent, children: [] };
      parent?.children.push(open);
      section.tasks.push(open);
      criteriaAt = undefined;
    } else {
      while (open && !staysPut && line.indent <= open.indent) open = open.parent;
      if (open && continuesTitle(open, line)) open.title = `${open.title} ${line.text.trim()}`.trim();
      else (open?.body ?? section.prose).push(line);
      if (open && announcesCriteria(line)) criteriaAt = line.indent + (item ? 1 : 0);
    }
  }
  return outline;
}

/** Without the rules between sections. */
export function proseOf({ prose }: Section): string {
  const text = textOf(prose.filter((line) => line.isLiteral || !/^\s*([-*_])\1{2,}\s*$/.test(line.text)));
  return text.replace(/\n{3,}/g, "\n\n");
}

/** The sections that it is under, from the outermost, and then itself. */
export function lineage(section: Section | undefined): Section[] {
  return section ? [...lineage(section.parent), section] : [];
}

export function isStruckOut({ title }: Task): boolean {
  return /^~~[^~]+~~/.test(title);
}
