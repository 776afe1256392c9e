import { type Expression, type RawBuilder, sql } from "kysely";
import { sub } from "../../db/sql.ts";
import { actorOf } from "../accounts/actors.ts";

/** Which tasks a person has pressed Start Development on. `dispatch` keeps these rows, and acts on them. */

export const orderedTasks = sub
  .selectFrom("ordered_tasks")
  .innerJoin("build_orders", "build_orders.uuid", "ordered_tasks.orderUuid");

export function orderOn(taskUuid: Expression<string>) {
  return orderedTasks.where("ordered_tasks.taskUuid", "=", taskUuid);
}

/** For a query over `tasks`. */
export const ordererOfTask: RawBuilder<string | null> = sql`${orderOn(sql.ref("tasks.uuid")).select("orderedBy")}`;

/** For a query over `tasks`: the person for whose workers it waits. Null once one has taken it. */
export const queuedByColumn = actorOf(sql<string | null>`case when tasks.status = 'open' then ${ordererOfTask} end`);
