import { type Expression, type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { MODEL_KINDS } from "../../../contract/delivery.ts";
import { uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { actorOf } from "../../accounts/actors.ts";
import { proposalsOn } from "../../ideas/progress.ts";
import { findTarget } from "../../targets.ts";
import { budgetOf } from "../limits/budgets.ts";
import { followUps } from "../limits/follow-ups.ts";
import { totalSeconds, totalUsage } from "../limits/usage.ts";

/** The uuids of an idea, its proposals, their tasks, and the follow-up tasks that those have led to. */
export function workOnIdea(ideaUuid: string): RawBuilder<string[]> {
  const proposals = proposalsOn(sql.val(ideaUuid)).select("proposals.uuid");
  const tasks = sub.selectFrom("tasks").select("tasks.uuid").where("proposalUuid", "in", proposals);
  const planned = sql<string[]>`array${proposals} || array${tasks} || ${ideaUuid}::uuid`;
  return sql`${planned} || array${followUps.select("follower.uuid").where("follower.originUuid", "=", anyOf(planned))}`;
}

/** What models have spent on these entities, in all and for each agent. */
export async function usageOf({ db }: Context, entityUuids: Expression<string[]>) {
  const turns = db
    .selectFrom("conversations")
    .innerJoin("turns", "turns.conversationUuid", "conversations.uuid")
    .select((eb) => [eb.fn.countAll<number>().as("turns"), totalUsage.as("usage"), totalSeconds.as("seconds")])
    .where("conversations.entityUuid", "=", anyOf(entityUuids))
    .where("turns.kind", "in", MODEL_KINDS);
  const agents = await turns
    .select((eb) => actorOf(eb.ref("conversations.agentUuid")).as("agent"))
    .groupBy("conversations.agentUuid")
    .orderBy((eb) => eb.fn.min("conversations.seq"))
    .execute();
  return { ...(await turns.executeTakeFirstOrThrow()), agents };
}

export const getIdeaUsage = operation({
  route: "GET /ideas/:ideaUuid/usage",
  description:
    "The turns, cost, tokens and seconds that hosts have reported for an idea, in all and for each agent, and its budget.",
  permission: "people",
  effect: "read",
  input: z.object({ ideaUuid: uuidOf("Idea") }),
  async run(context, { ideaUuid }) {
    await findTarget(context, "idea", ideaUuid);
    const { budget } = await context.db
      .selectNoFrom(budgetOf(sql.val(ideaUuid)).as("budget"))
      .executeTakeFirstOrThrow();
    return { ...(await usageOf(context, workOnIdea(ideaUuid))), budget };
  },
});

export const getTaskUsage = operation({
  route: "GET /tasks/:taskUuid/usage",
  description: "The turns, cost, tokens and seconds of a task's builds and reviews, in all and for each agent.",
  permission: "people",
  effect: "read",
  input: z.object({ taskUuid: uuidOf("Task") }),
  async run(context, { taskUuid }) {
    await findTarget(context, "task", taskUuid);
    return usageOf(context, sql`array[${taskUuid}::uuid]`);
  },
});
