import { sql } from "kysely";
import { z } from "zod";
import { uuidOf } from "../../../core/fields.ts";
import { operation } from "../../../core/operation.ts";
import { countOf, exists, sub } from "../../../db/sql.ts";
import { actorOf } from "../../accounts/actors.ts";
import { findProject } from "../../projects/lookup.ts";
import { budgetOf } from "../limits/budgets.ts";

const orderUuid = sql.ref<string>("build_orders.uuid");

/** A task stays in its order when its idea moves, so the order may be another project's. */
function waitingIn(projectUuid: string) {
  return sub
    .selectFrom("ordered_tasks")
    .innerJoin("tasks", "tasks.uuid", "ordered_tasks.taskUuid")
    .where("ordered_tasks.orderUuid", "=", orderUuid)
    .where("tasks.projectUuid", "=", projectUuid)
    .where("tasks.status", "=", "open");
}

export const listTaskQueues = operation({
  route: "GET /projects/:projectUuid/queues",
  description:
    "For each person who has pressed Start Development on a selection: how many tasks wait for a worker, and their budgets.",
  permission: "people",
  effect: "read",
  input: z.object({ projectUuid: uuidOf("Project") }),
  async run(context, { projectUuid }) {
    await findProject(context, projectUuid);
    const orders = await context.db
      .selectFrom("build_orders")
      .select(["uuid", actorOf(sql.ref<string>("orderedBy")).as("person"), budgetOf(orderUuid).as("budget")])
      .select(countOf(waitingIn(projectUuid)).as("tasks"))
      .where(exists(waitingIn(projectUuid)))
      .orderBy("seq")
      .execute();
    const queues = [...new Map(orders.map(({ person }) => [person.uuid, person])).values()].map((person) => {
      const own = orders.filter((order) => order.person.uuid === person.uuid);
      return {
        person,
        tasks: own.reduce((sum, { tasks }) => sum + tasks, 0),
        budgets: own.flatMap(({ uuid, budget }) => (budget ? { orderUuid: uuid, ...budget } : [])),
      };
    });
    return { queues };
  },
});
