import { ELLIPSIS } from "../../contract/text.ts";
import { type Caller, can } from "../../core/caller.ts";
import type { ShownField } from "../../core/operation.ts";
import { partCall, TASK_IN_PART, type TaskContext } from "./assemble.ts";
import { omissionOf } from "./documents.ts";

/** Tracking a text costs a statement, and one this short is not taken for a long one. */
const SHORTEST_TRACKED = 200;

/** The texts of a context that its reader could write back: the task's description, and excerpts of documents. */
export function shownFields(
  { task, documents = [], omitted = [] }: Partial<TaskContext>,
  caller: Caller,
): ShownField[] {
  const excerpts = documents
    .filter(({ partial }) => partial && can(caller, "document:write"))
    .map((document) => ({ record: document.uuid, field: "content", call: omissionOf(document).call }));
  if (!task?.description || task.description.length < SHORTEST_TRACKED) return excerpts;
  const isCut = task.description.endsWith(ELLIPSIS) && omitted.some(({ what }) => what === TASK_IN_PART);
  return [
    ...excerpts,
    { record: task.uuid, field: "description", call: isCut ? partCall(task.uuid, "task") : undefined },
  ];
}
