import { type Expression, sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import type { ChorusEvent } from "../../../contract/events.ts";
import { isPerson } from "../../../core/caller.ts";
import { touch } from "../../../core/events.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { exists, insertRecords, json, sub } from "../../../db/sql.ts";
import { subjectOfProject } from "../../projects/projects.ts";
import { orderedTasks, ordererOfTask, orderOn } from "../../tasks/queued.ts";
import { isAmong, tasksAlong } from "../../tasks/task-graph.ts";
import { ownerOf } from "../delivery/crew.ts";
import { originOf } from "../limits/follow-ups.ts";
import { tallyOf } from "./selection.ts";

/** How tasks enter and leave a build order. */

const assignee = sql.ref<string | null>("tasks.assigneeUuid");
const isOpen = sql<boolean>`tasks.status = 'open'`;

/** For a query over `tasks`: no person has it, and neither has anyone else's agent or order. */
export function isFreeFor(personUuid: string): Expression<boolean> {
  return sql`case when ${assignee} is null then coalesce(${ordererOfTask} = ${personUuid}, true)
    else ${assignee} <> ${personUuid} and ${ownerOf(assignee)} = ${personUuid} end`;
}

/** A task that is in another order moves to this one. If it was selected there, it stays selected. */
export async function addToOrder(
  { db }: Context,
  orderUuid: string,
  tasks: { uuid: string; isSelected: boolean }[],
): Promise<void> {
  const rows = json(tasks.map(({ uuid, isSelected }) => ({ taskUuid: uuid, orderUuid, isSelected })));
  const added = insertRecords(db, "ordered_tasks", ["taskUuid", "orderUuid", "isSelected"], sql.val(rows));
  const isSelected = sql<boolean>`ordered_tasks."isSelected" or excluded."isSelected"`;
  await later(
    db,
    added.onConflict((existing) => existing.column("taskUuid").doUpdateSet({ orderUuid, isSelected })),
  );
}

async function removeOpen({ db }: Context, which: Expression<boolean>): Promise<string[]> {
  const open = sub.selectFrom("tasks").select("tasks.uuid").where(isOpen).where(which);
  return uuidsOf(
    await db.deleteFrom("ordered_tasks").where("taskUuid", "in", open).returning("taskUuid as uuid").execute(),
  );
}

/**
 * Takes out those of these tasks that no worker has, with what would then wait for ever behind them, and what was
 * there only for their sake. Returns them all.
 */
export async function removeFromOrders(context: Context, projectUuid: string, uuids: string[]): Promise<string[]> {
  const { db } = context;
  const order = orderOn(sql.ref("tasks.uuid"));
  const inProject = sql<boolean>`tasks."projectUuid" = ${projectUuid}`;
  const behind = tasksAlong(db, "downstream", sub.and([isAmong(uuids), isOpen, exists(order)]).$castTo<boolean>());
  const stopped = await removeOpen(context, isAmong(uuidsOf(await behind.select("tasks.uuid").execute())));
  if (stopped.length === 0) return [];
  const isAskedFor = sql<boolean>`${inProject} and ${exists(order.where(sql<boolean>`("isSelected" or not ${isOpen})`))}`;
  const needed = uuidsOf(await tasksAlong(db, "upstream", isAskedFor).select("tasks.uuid").execute());
  return [...stopped, ...(await removeOpen(context, sql`${inProject} and not ${isAmong(needed)}`))];
}

/** With its last task, an order goes, and its budget too. */
export function dropEmptyOrders({ db }: Context, projectUuid: string): Promise<void> {
  const tasks = sub.selectFrom("ordered_tasks").where("orderUuid", "=", sql.ref<string>("build_orders.uuid"));
  return later(
    db,
    db
      .deleteFrom("build_orders")
      .where("projectUuid", "=", projectUuid)
      .where(sub.not(exists(tasks))),
  );
}

/**
 * For the person who dismisses the pause of their order's spent budget. Otherwise each of its waiting tasks in turn
 * would bring that pause back.
 */
export async function giveUpOrder(context: Context, orderUuid: string): Promise<void> {
  const { db, caller } = context;
  const order = await db
    .selectFrom("build_orders")
    .innerJoin("projects", "projects.uuid", "build_orders.projectUuid")
    .select(["projects.uuid", "projects.name"])
    .where("build_orders.uuid", "=", orderUuid)
    .where("orderedBy", "=", caller.uuid)
    .executeTakeFirst();
  if (!order) return;
  const members = orderedTasks.select("taskUuid").where("orderUuid", "=", orderUuid);
  await announceStop(context, order, await removeOpen(context, sql`tasks.uuid in ${members}`));
}

export async function announceStop(
  context: Context,
  project: { uuid: string; name: string },
  uuids: string[],
): Promise<void> {
  if (uuids.length === 0) return;
  const tally = await tallyOf(context, uuids);
  context.emit({ type: "project.development_stopped", subject: subjectOfProject(project), ...tally });
}

/**
 * An ordered task has got new dependencies, which would stall it. They join its order if the person who gave the order
 * added them, or if their agent did and they are follow-ups that this task's own work led to.
 */
export async function orderNewDependencies(
  context: Context,
  { subject, edit }: ChorusEvent<"task.edited" | "task.status_changed">,
): Promise<void> {
  if (!edit?.added?.length) return;
  const { db, caller } = context;
  const person = caller.ownerUuid ?? caller.uuid;
  const own = orderOn(sql.val(subject.uuid)).select("orderUuid").where("orderedBy", "=", person);
  const { orderUuid } = await db.selectNoFrom(own.as("orderUuid")).executeTakeFirstOrThrow();
  if (!orderUuid) return;
  const added = await tasksAlong(db, "upstream", isAmong(edit.added))
    .select(["tasks.uuid", sql.lit(false).as("isSelected")])
    .where(isFreeFor(person))
    .where(ordererOfTask, "is", null)
    .$if(!isPerson(caller), (tasks) => tasks.where("originUuid", "=", originOf(sql`${subject.uuid}::uuid`)))
    .execute();
  if (added.length === 0) return;
  await addToOrder(context, orderUuid, added);
  touch(context, { type: "project", uuid: subject.projectUuid, projectUuid: subject.projectUuid });
}
