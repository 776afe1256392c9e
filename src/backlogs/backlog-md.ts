import type { ImportedStatus } from "../contract/backlog.ts";
import { groupBy } from "../contract/collections.ts";
import type { BacklogComment, BacklogItem, Detail } from "./backlog.ts";
import { commentOf, plainText, UnreadFields } from "./fields.ts";
import { Findings } from "./findings.ts";
import { looseFrontMatter } from "./loose-front-matter.ts";
import { splitCriteria } from "./sections.ts";
import type { Reader, SourceFile } from "./source-file.ts";
import { statusOf } from "./words.ts";

const NOISE = ["ordinal"];

const ID = /^(?:([a-z][\w-]*)-)?(\d+(?:\.\d+)*)$/i;
const FILE_NAME = /(?:^|\/)([a-z]+-\d+(?:\.\d+)*)(?: - ([^/]*))?\.md$/i;
const NOT_A_TASK = /^(DOC|DECISION|M)-/;

const MARKER = /^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*(?:\n|$)/gm;
const COMMENTS = /^(?:## Comments\s*)?<!-- COMMENTS:BEGIN -->\n(.*?)<!-- COMMENTS:END -->/ms;
const COMMENT_HEAD = /^(?:(?:index|author|created):.*\n)+/m;

/** Backlog.md takes `task-1`, `TASK-001` and `1` for the same task. */
function canonical(id: string, prefix = "TASK"): string {
  const [, own = prefix, numbers] = ID.exec(id) ?? [];
  return numbers ? `${own.toUpperCase()}-${numbers.replace(/\b0+(?=\d)/g, "")}` : id;
}

/** A comment is its author and date, then its text between rules or, in older files, between markers. */
function commentsIn(section: string): BacklogComment[] {
  const text = section.replace(MARKER, "");
  const starts = [...text.matchAll(new RegExp(COMMENT_HEAD, "gm"))].map(({ index }) => index);
  return [0, ...starts].flatMap((start, index) => {
    const comment = text.slice(start, starts[index]);
    const head = COMMENT_HEAD.exec(comment)?.[0] ?? "";
    const [author, created = ""] = [/^author:(.*)/m, /^created:(.*)/m].map((field) => field.exec(head)?.[1]?.trim());
    const said = comment
      .slice(head.length)
      .trim()
      .replace(/^---\n|\n---$/g, "")
      .trim();
    return said ? commentOf({ author, createdAt: created, text: said }) : [];
  });
}

function bodyOf(body: string): Pick<BacklogItem, "description" | "criteria" | "comments"> {
  const { description, criteria } = splitCriteria(body.replace(COMMENTS, "").replace(MARKER, ""));
  return {
    description: description.replace(/^## Description[ \t]*(\n+|$)/i, ""),
    criteria: criteria.map((criterion) => ({ ...criterion, description: criterion.description.replace(/^#\d+ /, "") })),
    comments: commentsIn(COMMENTS.exec(body)?.[1] ?? ""),
  };
}

function isArchived(path: string): boolean {
  return /(^|\/)archive\/((tasks|drafts)\/)?[^/]+$/i.test(path);
}

/** The folder outranks the front matter, which stays as it was when the file was moved. */
function statusIn(path: string, word: string, details: Detail[], findings: Findings): ImportedStatus {
  const meaning = statusOf(word);
  if (isArchived(path) && meaning !== "done") {
    details.push(["Status", word ? `${word}, archived` : "archived"]);
    findings.count("archived_unfinished");
    return "closed";
  }
  if (/(^|\/)completed\/[^/]+$/i.test(path))
    return findings.status(word || "done", details, meaning === "closed" ? meaning : "done");
  return findings.status(/(^|\/)drafts\/[^/]+$/i.test(path) && meaning !== "done" ? "Draft" : word, details);
}

function itemOf({ path, text }: SourceFile, findings: Findings): BacklogItem | undefined {
  const { fields: record, body } = looseFrontMatter(text);
  const fields = new UnreadFields(record);
  const [, idInName = "", titleInName = ""] = FILE_NAME.exec(path) ?? [];
  const id = canonical(fields.text("id") || idInName);
  if (NOT_A_TASK.test(id) || /backlog\/(docs|decisions|milestones)\//i.test(path)) {
    findings.count("documents_skipped");
    return undefined;
  }
  const [, prefix, numbers = ""] = ID.exec(id) ?? [];
  const isDraft = prefix === "DRAFT";
  const idsIn = (key: string): string[] =>
    (plainText(fields.take(key)).match(/[^\s,]+/g) ?? []).map((other) =>
      canonical(other, isDraft ? undefined : prefix),
    );
  const details: Detail[] = [];
  return {
    id,
    number: /^\d+$/.test(numbers) && !isDraft ? Number(numbers) : undefined,
    title: fields.text("title") || titleInName.replaceAll("-", " "),
    ...bodyOf(body),
    status: statusIn(path, fields.text("status"), details, findings),
    priority: findings.priority(fields.text("priority"), details),
    dependsOn: [...idsIn("dependencies"), ...idsIn("dependson")],
    parent: idsIn("parenttaskid")[0] ?? idsIn("parent")[0] ?? /^(.*)\.\d+$/.exec(id)?.[1],
    createdAt: fields.instant("createddate"),
    details: [...details, ...fields.details(NOISE)],
  };
}

/** A project that changed its prefix still has links with the old one. */
function withPresentPrefix(items: BacklogItem[]): BacklogItem[] {
  const ids = new Set(items.map(({ id }) => id));
  const [prefix] = [...groupBy(items, ({ id }) => ID.exec(id)?.[1]).keys()].filter((one) => one && one !== "DRAFT");
  const present = (id: string): string => {
    const renamed = id.replace(/^TASK(?=-)/, prefix ?? "TASK");
    return !ids.has(id) && ids.has(renamed) ? renamed : id;
  };
  return items.map((item) => ({
    ...item,
    dependsOn: item.dependsOn.map(present),
    parent: item.parent && present(item.parent),
  }));
}

export const backlogMdReader: Reader = {
  kind: "backlog-md",
  syntax: "markdown",
  recognises({ path, text }) {
    if (FILE_NAME.test(path)) return true;
    const fields = new UnreadFields(looseFrontMatter(text).fields);
    return !/(^|\/)tasks\.md$/i.test(path) && fields.has("title") && ID.test(fields.text("id"));
  },
  read(files) {
    const findings = new Findings();
    const read = (archived: boolean): BacklogItem[] =>
      files.flatMap((file) => (isArchived(file.path) === archived && itemOf(file, findings)) || []);
    const present = read(false);
    // Backlog.md gives the id of an archived task to the next new one.
    const taken = new Set(present.map(({ id }) => id));
    const archived = read(true).map((item) =>
      taken.has(item.id) ? { ...item, id: `${item.id} (archived)`, number: undefined } : item,
    );
    const byId = new Intl.Collator("en", { numeric: true });
    const items = [...present, ...archived].sort((a, b) => byId.compare(a.id, b.id));
    return { items: withPresentPrefix(items), remarks: findings.remarks() };
  },
};
