import * as z from "zod/mini";
import { findLoops } from "../contract/graph.ts";
import { parseRecordKey, splitRecordKey } from "../contract/keys.ts";
import { type Exported, PROJECT_FILE, type ProjectFile } from "../contract/project-export.ts";
import * as v from "../contract/vocabulary.ts";
import type { BacklogItem } from "./backlog.ts";
import { isFields } from "./json.ts";
import { BacklogError } from "./remarks.ts";
import type { Reader, SourceFile } from "./source-file.ts";

/** Reads what `chorus export` wrote. It checks the file's shape, and the server checks its limits. */

const text = z.string();
const id = text.check(z.minLength(1));
const time = z.iso.datetime({ offset: true });
const flag = z._default(z.boolean(), false);
const required = z._default(z.boolean(), true);
const orNull = <Value extends z.ZodMiniType>(value: Value) => z._default(z.nullable(value), null as never);
const listOf = <Shape extends z.core.$ZodShape>(shape: Shape) => z._default(z.array(z.object(shape)), () => []);
const ids = z._default(z.array(id), () => []);

const comments = listOf({ author: text, createdAt: time, content: text });
const references = listOf({ type: z.enum(v.REFERENCE_TYPES), url: text, title: text, notes: orNull(text) });
const criteria = listOf({ description: text, required, check: orNull(text) });
const record = { uuid: id, title: text, createdAt: time, comments };
const documentText = { type: z.enum(v.DOCUMENT_TYPES), title: text, content: text };
const taskText = { title: text, description: orNull(text), storyPoints: orNull(z.number()), criteria, dependsOn: ids };

const questions = listOf({
  id,
  text,
  category: z.enum(v.QUESTION_CATEGORIES),
  options: listOf({ id, label: text, description: orNull(text) }),
  required,
  answer: orNull(z.object({ selectedOptionId: orNull(text), customText: orNull(text), answeredAt: time })),
});

const records = z.object({
  ideas: listOf({
    ...record,
    key: text,
    content: orNull(text),
    status: z.enum(v.IDEA_STATUSES),
    depth: orNull(z.enum(v.DEPTHS)),
    isContainer: flag,
    parentUuid: orNull(id),
    rounds: listOf({ isAppended: flag, isAnswered: flag, createdAt: time, questions }),
    references,
  }),
  proposals: listOf({
    ...record,
    description: orNull(text),
    status: z.enum(v.PROPOSAL_STATUSES),
    reviewNote: orNull(text),
    inputType: z.enum(["idea", "document"]),
    inputUuids: ids,
    documentDrafts: listOf({ id, ...documentText }),
    taskDrafts: listOf({ id, ...taskText, priority: orNull(z.enum(v.PRIORITIES)), kind: orNull(z.enum(v.TASK_KINDS)) }),
    references,
  }),
  documents: listOf({ ...record, ...documentText, proposalUuid: orNull(id), draftId: orNull(id) }),
  tasks: listOf({
    ...record,
    ...taskText,
    key: text,
    status: z.enum(v.TASK_STATUSES),
    priority: z.enum(v.PRIORITIES),
    proposalUuid: orNull(id),
    fromApproval: flag,
    references,
  }),
});

type Records = Pick<ProjectFile, "ideas" | "proposals" | "documents" | "tasks">;

export function numberIn(key: string): number | undefined {
  const stored = parseRecordKey(key);
  return stored ? splitRecordKey(stored).number : undefined;
}

function recordsIn({ path: file, records: [first] }: SourceFile): Records {
  const version = isFields(first?.value) ? first.value.version : undefined;
  if (typeof version === "number" && version > PROJECT_FILE.version) throw new BacklogError("export_too_new", { file });
  const { data, error } = records.safeParse(first?.value);
  if (data) return data;
  throw new BacklogError("export_damaged", { file, field: z.core.toDotPath(error?.issues[0]?.path ?? []) });
}

function requireSoundIds(file: string, { ideas, proposals, documents, tasks }: Records): void {
  const seen = new Set<string>();
  for (const [name, list] of Object.entries({ ideas, proposals, documents, tasks })) {
    const repeated = list.findIndex(({ uuid }) => seen.has(uuid) || !seen.add(uuid));
    if (repeated >= 0) throw new BacklogError("export_damaged", { file, field: `${name}[${repeated}].uuid` });
  }
  const [loop] = findLoops(new Map(ideas.map(({ uuid, parentUuid }) => [uuid, parentUuid ? [parentUuid] : []])));
  const looped = ideas.findIndex(({ uuid, parentUuid }) => uuid === parentUuid || uuid === loop?.[0]);
  if (looped >= 0) throw new BacklogError("export_damaged", { file, field: `ideas[${looped}].parentUuid` });
}

function itemOf({ uuid, key, status, proposalUuid, fromApproval, references, ...task }: Exported<"task">): BacklogItem {
  return {
    id: uuid,
    number: numberIn(key),
    title: task.title,
    description: task.description ?? "",
    details: [],
    status: status === "done" || status === "closed" ? status : "open",
    priority: task.priority,
    storyPoints: task.storyPoints ?? undefined,
    criteria: task.criteria.map(({ check, ...criterion }) => ({ ...criterion, check: check ?? undefined })),
    comments: task.comments.map(({ content, ...comment }) => ({ ...comment, text: content })),
    dependsOn: task.dependsOn,
    createdAt: task.createdAt,
    exported: { key, proposalUuid, fromApproval, references },
  };
}

export const chorusReader: Reader = {
  kind: "chorus",
  syntax: "json",
  recognises: ({ records: [first] }) => isFields(first?.value) && first.value.format === PROJECT_FILE.format,
  read(files) {
    const [file] = files;
    if (!file || files.length > 1 || file.records.length > 1) throw new BacklogError("several_exports");
    const { tasks, ...planning } = recordsIn(file);
    requireSoundIds(file.path, { ...planning, tasks });
    return { items: tasks.map(itemOf), planning, remarks: [] };
  },
};
