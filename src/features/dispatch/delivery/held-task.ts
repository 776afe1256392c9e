import { sql } from "kysely";
import type { Context } from "../../../core/operation.ts";
import { topicOf } from "../conversations/wakes.ts";
import { limitedUntil } from "../hosts/availability.ts";
import { isBudgetSpent } from "../limits/budgets.ts";
import { isEngaged, isReady } from "./site.ts";

export interface Hold {
  cause: "paused" | "usage_limit" | "budget";
  agentName: string;
  /** Only of a usage limit. */
  until: string | null;
  /** Of the pause, and only for the agent's owner. */
  conversationUuid: string | null;
}

/**
 * Why a task that is ready gets no worker: what holds up its assignee or, if it has none, an agent that is paused on it.
 * Also the pause that has stopped its checks or its merge.
 */
export async function holdOn({ db, caller }: Context, taskUuid: string): Promise<Hold | null> {
  const [task, agent] = [sql.ref<string>("tasks.uuid"), sql.ref<string>("agent.uuid")];
  // A task that a worker has begun does not wait for its idea's conversation.
  const topic = sql<string>`case when tasks."branchName" is null then ${topicOf(task, agent)} end`;
  const hasStoppedJob = sql<boolean>`paused."entityUuid" = ${task} and case tasks.step
    when 'checking' then ${isEngaged(agent, task, "check")} when 'merging' then ${isEngaged(agent, task, "merge")} end`;
  const lacksWorker = sql<boolean>`${isReady} and coalesce(tasks."assigneeUuid" = agent.uuid, paused."entityUuid" = ${task})`;
  const held = await db
    .selectFrom("tasks")
    .innerJoin("actors as agent", (join) => join.on("agent.type", "=", "agent").on("agent.removedAt", "is", null))
    .leftJoin("conversations as paused", (join) =>
      join
        .onRef("paused.agentUuid", "=", "agent.uuid")
        .on("paused.pauseReason", "is not", null)
        .on((eb) => eb("paused.entityUuid", "=", task).or("paused.entityUuid", "=", topic)),
    )
    .select(["agent.name as agentName", "agent.ownerUuid", "paused.uuid as pausedUuid"])
    .select([
      sql<boolean>`${isReady} and ${isBudgetSpent(agent)}`.as("isSpent"),
      limitedUntil(agent, "build").as("until"),
    ])
    .where("tasks.uuid", "=", taskUuid)
    .where((eb) => eb.or([lacksWorker, hasStoppedJob]))
    .orderBy(sql`agent."ownerUuid" = ${caller.uuid}`, "desc")
    .executeTakeFirst();
  if (!held) return null;
  const { agentName, ownerUuid, pausedUuid, isSpent, until } = held;
  const hold = { agentName, until: null, conversationUuid: null };
  if (isSpent) return { ...hold, cause: "budget" };
  if (pausedUuid) return { ...hold, cause: "paused", conversationUuid: ownerUuid === caller.uuid ? pausedUuid : null };
  return until ? { ...hold, cause: "usage_limit", until } : null;
}
