import { type Expression, type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { uuidsOf } from "../../contract/collections.ts";
import type { WakeAction } from "../../contract/host-protocol.ts";
import { RESOLVED, TARGET_TYPES } from "../../contract/vocabulary.ts";
import { holds, settingsOf } from "../../core/hosting.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, isoTime, literals, sub } from "../../db/sql.ts";
import { actorOf } from "../accounts/actors.ts";
import { proposalsOn } from "../ideas/progress.ts";

/** Which wakes still wait, and which of those may run. Each condition here is for a query over `wakes`. */

const agent = sql.ref<string>("wakes.agentUuid");
const entity = sql.ref<string>("wakes.entityUuid");
const topic = sql.ref<string>("wakes.topicUuid");

/** The present title or project of the entity that a row is about. */
export function entityField(table: "wakes" | "conversations", field: "title" | "projectUuid"): RawBuilder<string> {
  const lookups = TARGET_TYPES.map((type) =>
    sub
      .selectFrom(`${type}s`)
      .select(field)
      .where("uuid", "=", sql.ref<string>(`${table}.${type}Key`)),
  );
  return sql`coalesce(${sql.join(lookups)})`;
}

/** Those of the uuids that name an idea, proposal, task or document. */
export async function existingEntities({ db }: Context, uuids: string[]): Promise<string[]> {
  const lookups = TARGET_TYPES.map((type) =>
    sub.selectFrom(`${type}s`).select("uuid").where("uuid", "=", anyOf(uuids)),
  );
  const entities = sql<{ uuid: string }>`(${sql.join(lookups, sql` union all `)})`.as("entity");
  return uuidsOf(await db.selectFrom(entities).select("uuid").execute());
}

/** Of a query over `tasks`: it finds none yet, or one that is not finished. */
function isUnbuilt<DB, TB extends keyof DB>(tasks: SelectQueryBuilder<DB, TB, object>): Expression<SqlBool> {
  const unfinished = tasks.where(sql.ref("tasks.status"), "not in", literals(RESOLVED));
  return sub.or([sub.not(sub.exists(tasks)), sub.exists(unfinished)]);
}

/** Whether the agent holds the idea, and the idea is not done: it has no tasks yet, or some task or proposal is open. */
export function isIdeaInHand(ideaUuid: Expression<string>, agentUuid: Expression<string>): Expression<SqlBool> {
  const tasks = proposalsOn(ideaUuid)
    .innerJoin("tasks", "tasks.proposalUuid", "proposals.uuid")
    .where("proposals.status", "=", "approved");
  return sub.and([
    sub.exists(sub.selectFrom("ideas").where("ideas.uuid", "=", ideaUuid).where("assigneeUuid", "=", agentUuid)),
    sub.or([
      isUnbuilt(tasks),
      sub.exists(proposalsOn(ideaUuid).where("proposals.status", "in", literals(["draft", "pending"]))),
    ]),
  ]);
}

/** While a task needs a person, a turn would only be refused. Resuming it wakes the agent anew. */
const task = sub.selectFrom("tasks").where("tasks.uuid", "=", entity).where("needsHuman", "is", null);
const isFree = sub.exists(task.where("status", "=", "open"));
const wasCutShort = sub.exists(
  sub
    .selectFrom("conversations as own")
    .where("own.agentUuid", "=", agent)
    .where("own.entityUuid", "=", topic)
    .where("own.cutShort", "is not", null),
);
/** An open attempt means that some session has taken the task up already, unless that was a turn which was cut short. */
const awaitsAgent = sub.exists(
  task
    .where("assigneeUuid", "=", agent)
    .where("status", "in", literals(["assigned", "in_progress"]))
    .where((eb) => eb("leaseEndsAt", "is", null).or(wasCutShort)),
);
const proposalIs = (status: "approved" | "draft"): Expression<SqlBool> =>
  sub.exists(sub.selectFrom("proposals").where("proposals.uuid", "=", entity).where("status", "=", status));
const tasksOfProposal = sub.selectFrom("tasks").where("tasks.proposalUuid", "=", entity);
/** An agent may ask more about an idea of its own that is done, and waits for that answer too. */
const askedFollowUp = sub.exists(
  sub
    .selectFrom("ideas")
    .innerJoin("elaboration_rounds as round", "round.ideaUuid", "ideas.uuid")
    .where("ideas.uuid", "=", entity)
    .where("ideas.assigneeUuid", "=", agent)
    .where(sql.ref<boolean>("round.isAppended")),
);

/** What must still hold for a wake to be worth a turn. Somebody's words always are. */
const CAUSES: [WakeAction[], Expression<SqlBool>][] = [
  [["task_assigned"], sub.or([awaitsAgent, sub.and([isFree, wasCutShort])])],
  [["task_reopened"], sub.or([awaitsAgent, isFree])],
  [["task_unblocked"], sub.and([sub.or([awaitsAgent, isFree]), sub.exists(task.where("blockerCount", "=", 0))])],
  [["task_verified"], sub.exists(task.where("status", "=", "done"))],
  [["task_lease_lapsed"], sub.and([isFree, isIdeaInHand(topic, agent)])],
  [["proposal_approved"], sub.and([proposalIs("approved"), isUnbuilt(tasksOfProposal)])],
  [["proposal_rejected", "proposal_revoked"], proposalIs("draft")],
  [["idea_claimed", "elaboration_verified", "start_development", "yolo_requested"], isIdeaInHand(topic, agent)],
  [["elaboration_answered"], sub.or([isIdeaInHand(topic, agent), askedFollowUp])],
];

export const causeStands: RawBuilder<boolean> = sql`(case ${sql.join(
  CAUSES.map(([actions, stands]) => sql`when wakes.action in ${literals(actions)} then ${stands}`),
  sql` `,
)} else true end)`;

export function isOpenToCompany(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(settingsOf(agentUuid).where("openToCompany", "=", true));
}

export const needsConsent: RawBuilder<boolean> = sql`(wakes."fromOutside" and not ${isOpenToCompany(agent)})`;

/** For a query over `conversations`: its wakes, whether or not their causes stand. */
export const storedWakes = sub
  .selectFrom("wakes")
  .where("wakes.agentUuid", "=", sql.ref<string>("conversations.agentUuid"))
  .where("wakes.topicUuid", "=", sql.ref<string>("conversations.entityUuid"));

/** The same, without those whose cause has gone. */
export const waitingWakes = storedWakes.where(causeStands);

/** The same, without those that wait for the owner's consent. */
export const runnableWakes = waitingWakes.where(needsConsent, "=", false);

export const wakeFields = [
  "wakes.action",
  "wakes.entityType",
  "wakes.entityUuid",
  entityField("wakes", "title").as("title"),
  actorOf(sql.ref<string>("wakes.actorUuid")).as("actor"),
  "wakes.message",
  isoTime(sql.ref<string>("wakes.createdAt")).as("createdAt"),
] as const;
