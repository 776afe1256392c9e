import type { BacklogItem, Detail } from "./backlog.ts";
import { plainText, UnreadFields } from "./fields.ts";
import { Findings } from "./findings.ts";
import { isFields } from "./json.ts";
import { paragraphs, titled } from "./markdown-lines.ts";
import { criteriaIn, splitCriteria } from "./sections.ts";
import type { Reader, SourceFile } from "./source-file.ts";

const NOISE = ["parentid", "parenttaskid"];

/** What Task Master calls the tasks of a file from before there were tags. */
const FIRST_TAG = "master";

const DEFAULT_DESCRIPTION = /^(Tasks (for \S+ context|live here by default)|Tag created on .*)$/;

interface Tag {
  name: string;
  tasks: unknown[];
  /** What a person wrote about it. */
  description: string;
}

function tagsIn({ records }: SourceFile): Tag[] {
  const root = records[0]?.value;
  if (records.length !== 1 || !isFields(root)) return [];
  return [[FIRST_TAG, root] as const, ...Object.entries(root)].flatMap(([name, value]) => {
    const fields = new UnreadFields(value);
    const tasks = fields.take("tasks");
    const description = new UnreadFields(fields.take("metadata")).text("description").replace(DEFAULT_DESCRIPTION, "");
    return Array.isArray(tasks) ? { name, tasks, description } : [];
  });
}

function itemOf(fields: UnreadFields, id: string, parent: BacklogItem | undefined, findings: Findings): BacklogItem {
  const details: Detail[] = [];
  const own = findings.status(fields.text("status"), details);
  const isCalledOff = own === "open" && parent?.status === "closed";
  if (isCalledOff) findings.count("parent_cancelled");
  const { description, criteria } = splitCriteria(fields.text("description"));
  const listed = [...fields.list("acceptancecriteria"), ...fields.list("teststrategy")];
  return {
    id,
    isPosition: true,
    number: /^\d+$/.test(id) ? Number(id) : undefined,
    title: fields.text("title"),
    description: paragraphs(description, titled("Details", fields.text("details"))),
    status: isCalledOff ? "closed" : own,
    priority: findings.priority(fields.text("priority"), details) ?? parent?.priority,
    criteria: [...criteria, ...listed.flatMap((one) => criteriaIn(plainText(one)))],
    comments: [],
    dependsOn: fields.list("dependencies").flatMap((one) => plainText(one).match(/[^\s,]+/g) ?? []),
    parent: parent?.id,
    createdAt: fields.instant("createdat"),
    details: [...details, ...fields.details(NOISE)],
  };
}

/**
 * In a subtask, Task Master takes a bare number for a sibling. Its models also write a task's number there, which shows
 * when there is no such sibling, or when that sibling comes later and the parent waits for the task of that number.
 */
function resolveBareNumbers(items: BacklogItem[], findings: Findings): void {
  const places = new Map(items.map(({ id }, index) => [id, index]));
  for (const [index, item] of items.entries()) {
    const parent = items[places.get(item.parent ?? "") ?? -1];
    if (!parent) continue;
    item.dependsOn = item.dependsOn.map((other) => {
      const sibling = `${parent.id}.${other}`;
      const place = other.includes(".") ? undefined : places.get(sibling);
      if (place !== undefined && (place < index || (place > index && !parent.dependsOn.includes(other))))
        return sibling;
      if (!other.includes(".") && places.has(other)) findings.add("number_means_task", { item: item.id, other });
      return other;
    });
  }
}

function itemsOf({ name, tasks, description }: Tag, file: string, findings: Findings): BacklogItem[] {
  const items: BacklogItem[] = [];
  function add(records: unknown[], parent?: BacklogItem): void {
    const prefix = parent ? `${parent.id}.` : "";
    for (const [index, record] of records.entries()) {
      const fields = new UnreadFields(typeof record === "string" ? { title: record } : record);
      if (!fields.has("id", "title")) {
        findings.add("record_skipped", { file, position: `${prefix}${index + 1}` });
        continue;
      }
      const id = fields.text("id") || String(index + 1);
      const subtasks = fields.list("subtasks");
      const item = { ...itemOf(fields, id.startsWith(prefix) ? id : prefix + id, parent, findings), list: name };
      if (description && !parent) item.details.push(["About the tag", description]);
      items.push(item);
      add(subtasks, item);
    }
  }
  add(tasks);
  resolveBareNumbers(items, findings);
  return items;
}

export const taskMasterReader: Reader = {
  kind: "task-master",
  syntax: "json",
  recognises: (file) => tagsIn(file).length > 0,
  read(files) {
    const findings = new Findings();
    const items = files.flatMap((file) => {
      const tags = tagsIn(file).filter(({ tasks }) => tasks.length > 0);
      if (tags.length > 1)
        findings.add("several_tags", { tags: tags.map(({ name, tasks }) => `${name} (${tasks.length})`).join(", ") });
      return tags.flatMap((tag) =>
        itemsOf(files.length > 1 ? { ...tag, name: `${file.path}, ${tag.name}` } : tag, file.path, findings),
      );
    });
    return { items, remarks: findings.remarks() };
  },
};
