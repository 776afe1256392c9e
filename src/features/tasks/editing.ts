import { z } from "zod";
import { givenFields } from "../../contract/collections.ts";
import { expected, requireUnchanged } from "../../core/edit-conflicts.ts";
import type { ChorusError } from "../../core/errors.ts";
import { unlisted, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { indexEdited } from "../../core/search-index.ts";
import { lockStructure } from "../../core/transaction.ts";
import { announceMentions } from "../comments/mentions.ts";
import { replacedText, type TaskText } from "../edits/earlier-text.ts";
import { findTarget } from "../targets.ts";
import { openAttemptOf } from "./attempts.ts";
import { changeTask } from "./change.ts";
import { storedDependencyList, taskFields } from "./creating.ts";
import { readCriteria, textOf } from "./criteria.ts";
import { editDependencies } from "./dependencies.ts";
import { mergeCriteria, replaceCriteria } from "./editing-criteria.ts";
import { admitWorker, workOn } from "./holder.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";
import { requireEditable } from "./machine.ts";
import { setStatus } from "./moves.ts";
import { taskUuid } from "./reading.ts";
import { mayEnd, requireMayEndTask } from "./work-under-way.ts";
import { workerFields, workerOf, workStatus } from "./worker-fields.ts";

type Edit = Partial<TaskText & Pick<LockedTask, "priority" | "storyPoints">>;

async function editableFields(context: Context, task: LockedTask): Promise<Edit> {
  const { title, description, priority, storyPoints } = task;
  const acceptanceCriteriaItems = (await readCriteria(context, task.uuid)).map(textOf);
  return { title, description, priority, storyPoints, acceptanceCriteriaItems };
}

/** Applies the given fields, and returns the text that they replaced. Sending a field as it is changes nothing. */
async function editFields(context: Context, task: LockedTask, edit: Edit): Promise<Partial<TaskText> | undefined> {
  const {
    title,
    description,
    acceptanceCriteriaItems,
    priority = task.priority,
    storyPoints = task.storyPoints,
  } = edit;
  const stored = acceptanceCriteriaItems ? await readCriteria(context, task.uuid) : [];
  const merged = acceptanceCriteriaItems && mergeCriteria(stored, acceptanceCriteriaItems);
  const before = replacedText<TaskText>(
    { ...task, acceptanceCriteriaItems: stored.map(textOf) },
    { title, description, acceptanceCriteriaItems: merged?.map(textOf) },
  );
  if (before || priority !== task.priority || storyPoints !== task.storyPoints) requireEditable(context.caller, task);

  if (merged && before?.acceptanceCriteriaItems) await replaceCriteria(context, task, stored, merged);
  await indexEdited(context, "task", { uuid: task.uuid, title, body: description });
  task.title = title ?? task.title;
  task.description = description ?? task.description;
  task.priority = priority;
  task.storyPoints = storyPoints;
  return before;
}

export const updateTask = operation({
  tool: "chorus_update_task",
  route: "PATCH /tasks/:taskUuid",
  description:
    "Change a task's given fields and dependencies or, as its assignee, its status. Criteria are given as the whole list: to add one, repeat the others. Only people edit a submitted or finished task. A bad dependency edit is skipped with a warning.",
  permission: "task:write",
  alwaysListed: true,
  effect: "overwrite",
  input: z.object({
    taskUuid,
    status: workStatus,
    ...z.object(taskFields).partial().shape,
    addDependsOn: storedDependencyList.describe("Task keys or uuids."),
    removeDependsOn: storedDependencyList.describe("Task keys or uuids."),
    ...workerFields,
    mayEnd,
    force: unlisted(z.boolean().default(false).describe("For people: start it although it is blocked.")),
    clearStoryPoints: unlisted(z.boolean().default(false).describe("Removes the estimate.")),
    expected,
  }),
  async run(context, input) {
    const { taskUuid: uuid, status, title, description, priority, acceptanceCriteriaItems } = input;
    const { addDependsOn: add = [], removeDependsOn: remove = [] } = input;
    const editsEdges = add.length + remove.length > 0;
    if (editsEdges) await lockStructure(context);
    const worker = await workerOf(context, input);
    const onBadEdit = (other: string, error: ChorusError): void =>
      context.warn(error.reason, `Skipped the dependency ${other}. ${error.message}`);
    const edges = editsEdges ? await editDependencies(context, uuid, { add, remove, onBadEdit }) : undefined;

    return changeTask(context, uuid, async (task) => {
      if (input.expected) requireUnchanged(input.expected, await editableFields(context, task));
      const earlierDescription = task.description;
      const storyPoints = input.clearStoryPoints ? null : input.storyPoints;
      if (status === "to_verify") await requireMayEndTask(context, uuid, input.mayEnd);
      if (status) await workOn(context, task, worker);
      else if (worker.attempt !== undefined) await admitWorker(context, task, worker);
      const given = { title, description, priority, storyPoints, acceptanceCriteriaItems };
      const before = await editFields(context, task, given);

      const dependencies = edges && edges.added.length + edges.removed.length > 0 ? edges : undefined;
      const fields = givenFields({ ...given, dependencies });
      const edit = fields.length > 0 ? { fields, ...dependencies, before } : undefined;
      const moved = status && (await setStatus(context, task, status, worker, { force: input.force, edit }));
      if (edit && !moved) context.emit({ type: "task.edited", subject: taskTarget(task), edit });
      await announceMentions(context, taskTarget(task), description, earlierDescription);
      return { uuid, status: task.status, attempt: openAttemptOf(task)?.number };
    });
  },
});

const edgeInput = z.object({ taskUuid, dependsOnUuid: uuidOf("Task") });

async function editOneEdge(
  context: Context,
  uuid: string,
  edit: { add: string[]; remove: string[] },
): Promise<{ uuid: string }> {
  await lockStructure(context);
  const edges = await editDependencies(context, uuid, {
    ...edit,
    onBadEdit(_, error) {
      throw error;
    },
  });
  const subject = await findTarget(context, "task", uuid);
  context.emit({ type: "task.edited", subject, edit: { fields: ["dependencies"], ...edges } });
  return { uuid };
}

export const addDependency = operation({
  route: "POST /tasks/:taskUuid/dependencies",
  description: "Make a task wait for another. A duplicate or cyclic edge is refused.",
  permission: "task:write",
  effect: "write",
  input: edgeInput,
  run: (context, input) => editOneEdge(context, input.taskUuid, { add: [input.dependsOnUuid], remove: [] }),
});

export const removeDependency = operation({
  route: "DELETE /tasks/:taskUuid/dependencies/:dependsOnUuid",
  description: "Stop a task from waiting for another.",
  permission: "task:write",
  effect: "overwrite",
  input: edgeInput,
  run: (context, input) => editOneEdge(context, input.taskUuid, { add: [], remove: [input.dependsOnUuid] }),
});
