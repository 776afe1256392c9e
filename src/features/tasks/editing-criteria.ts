import { distinct, take } from "../../contract/collections.ts";
import { quoted } from "../../contract/text.ts";
import { can, isPerson } from "../../core/caller.ts";
import { ChorusError, conflict, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { indexEdited } from "../../core/search-index.ts";
import { insertAll } from "../../db/sql.ts";
import type { Criterion, CriterionText } from "../../db/tables.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { hasWorkedOn } from "./attempts.ts";
import type { LockedTask } from "./locked-task.ts";
import { taskMachine } from "./machine.ts";

/** An agent must not be able to lower the bar that it, or its plan, is measured against. */

/** A model that repeats a criterion does not keep its line ends, or the spaces around it. */
function wordsOf({ description }: CriterionText): string {
  return description.replaceAll("\r\n", "\n").trim();
}

/** The given list, in which each criterion that the task has already keeps its uuid and its marks. */
export function mergeCriteria(stored: Criterion[], given: CriterionText[]): (Criterion | CriterionText)[] {
  const unused = [...stored];
  return given.map((criterion) => {
    const kept = take(unused, (one) => wordsOf(one) === wordsOf(criterion));
    // A model that repeats a criterion may leave out its check. An empty one removes it.
    return { ...criterion, ...kept, required: criterion.required, check: (criterion.check ?? kept?.check) || null };
  });
}

/** The first criterion that the given list removes, rewords, makes optional or gives another check. */
function firstLowered(stored: Criterion[], given: CriterionText[]): Criterion | undefined {
  const upholds = (one: CriterionText, old: Criterion): boolean =>
    wordsOf(one) === wordsOf(old) && (one.required || !old.required) && (!old.check || one.check === old.check);
  return stored.find((old) => !given.some((one) => upholds(one, old)));
}

export async function plannedOrWorksOn({ db, caller }: Context, task: LockedTask): Promise<boolean> {
  if ([task.createdBy, task.assigneeUuid].includes(caller.uuid) || hasWorkedOn(task, caller.uuid)) return true;
  const proposal = await db
    .selectFrom("proposals")
    .select(["createdBy", "editedBy"])
    .where("uuid", "=", task.proposalUuid)
    .executeTakeFirst();
  return proposal !== undefined && [proposal.createdBy, ...proposal.editedBy].includes(caller.uuid);
}

/** For a task that was approved or attempted. */
async function admitAgent(context: Context, task: LockedTask, lowered: Criterion | undefined): Promise<void> {
  const { caller } = context;
  const isInvolved = await plannedOrWorksOn(context, task);
  if (isInvolved && !lowered) return;
  if (task.attempts.length > 0)
    requirePersonIfGuarded(caller, task.policy, "replace the criteria of a task that has had an attempt");
  if (!can(caller, "proposal:write") && !can(caller, "task:admin")) {
    throw new ChorusError(
      "PERMISSION_DENIED",
      FOR_PROGRAMS,
      "Replacing the criteria of an approved or attempted task is for a person, or for an agent with proposal:write or task:admin that neither planned it nor works on it. Ask your owner in a comment.",
    );
  }
  if (!lowered) return;
  if (isInvolved) {
    throw refusal(
      "people_only",
      FOR_PROGRAMS,
      `You planned this task or work on it, so you may add criteria but not remove, reword or make optional ${quoted(lowered.description)}, or change its check. Send every present criterion as it is, or ask your owner in a comment.`,
    );
  }
  task.loweredBy = distinct([...task.loweredBy, caller.uuid]);
}

export async function replaceCriteria(
  context: Context,
  task: LockedTask,
  stored: Criterion[],
  merged: (Criterion | CriterionText)[],
): Promise<void> {
  const { db, caller } = context;
  if (taskMachine.openTo(task.status).includes("reopen"))
    throw conflict(
      { id: "criteria_frozen", field: "acceptanceCriteriaItems", taskStatus: task.status },
      `The criteria of a task that is ${task.status} cannot be replaced. Have it reopened first.`,
    );
  if (!isPerson(caller) && (task.fromApproval || task.attempts.length > 0))
    await admitAgent(context, task, firstLowered(stored, merged));

  await db.deleteFrom("criteria").where("taskUuid", "=", task.uuid).execute();
  const rows = merged.map((criterion, sortOrder) => ({ ...criterion, taskUuid: task.uuid, sortOrder }));
  // A kept row and a new one have different columns, and one statement takes one set.
  for (const isKept of [true, false])
    await insertAll(
      db,
      "criteria",
      rows.filter((row) => "uuid" in row === isKept),
    );
  await indexEdited(context, "task", { uuid: task.uuid, criteria: merged });
}
