import { type Expression, type RawBuilder, sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import type { ConversationJob } from "../../../contract/delivery.ts";
import { isMandate, type Turn, type WakeAction } from "../../../contract/host-protocol.ts";
import { nameFor } from "../../../contract/names.ts";
import type { Context } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, literals, opaque, sub } from "../../../db/sql.ts";
import type { Db } from "../../../db/tables.ts";
import { approvedTasksOf, hasUnfinished } from "../../ideas/building.ts";
import { proposalsOn } from "../../ideas/progress.ts";
import { entityField } from "../../targets.ts";
import { projectOn } from "../delivery/site.ts";
import { tellOwner } from "../hosts/doorbell.ts";
import type { ConversationRow, Site } from "../jobs/job-kind.ts";
import { needsConsent } from "./waiting-wakes.ts";

/** Where a host has workers, a conversation only plans and answers. What asks for building needs no turn of it. */

/** A task's own state makes it a worker's job, so these say nothing new. */
const NEWS_OF_TASKS: WakeAction[] = [
  "task_verified",
  "task_unblocked",
  "task_lease_lapsed",
  "question_answered",
  "proposal_approved",
];

/** These wait until a worker has the task, since they are what an owner allows or dismisses. */
export const ORDERS_TO_BUILD: WakeAction[] = ["task_assigned", "task_reopened"];

const topic = sql.ref<string>("wakes.topicUuid");

/** Yolo needs the planner while a proposal is a draft, or while none is pending or being built. */
const asksOnlyToBuild = sub.or([
  sql<boolean>`wakes.action = 'start_development'`,
  sub.and([
    sql<boolean>`wakes.action = 'yolo_requested'`,
    sub.not(sub.exists(proposalsOn(topic).where("proposals.status", "=", sql.lit("draft")))),
    sub.or([
      hasUnfinished(approvedTasksOf(topic)),
      sub.exists(proposalsOn(topic).where("proposals.status", "=", sql.lit("pending"))),
    ]),
  ]),
]);

/** For a query over `wakes`. It covers those that `absorbWakes` drops, since one may arrive just after that has run. */
export const isForWorkers: RawBuilder<boolean> = sql`(wakes.action in ${literals([...NEWS_OF_TASKS, ...ORDERS_TO_BUILD])} or ${asksOnlyToBuild})`;

const absorb = prepared((db, { agentUuid, projectUuids }: Slots<{ agentUuid: string; projectUuids: string[] }>) =>
  db
    .deleteFrom("wakes")
    .where("agentUuid", "=", opaque(agentUuid, "uuid"))
    .where(sql<boolean>`(wakes.action in ${literals(NEWS_OF_TASKS)} or (${asksOnlyToBuild} and not ${needsConsent}))`)
    .where(entityField("wakes", "projectUuid"), "=", anyOf(projectUuids))
    .returning(["action", "topicUuid", "createdAt"]),
);

/** Drops the calling agent's wakes that only ask for building. A person's request stands on, as a mandate. */
export async function absorbWakes(context: Context, { projects }: Site): Promise<void> {
  const { db, caller } = context;
  const absorbed = await absorb.rows(db, { agentUuid: caller.uuid, projectUuids: uuidsOf(projects) });
  for (const { action, topicUuid } of absorbed.sort((a, b) => a.createdAt.localeCompare(b.createdAt))) {
    if (!isMandate(action)) continue;
    const conversation = db.updateTable("conversations").set({ mandate: action });
    await later(
      db,
      conversation.where((eb) => eb.and({ agentUuid: caller.uuid, entityUuid: topicUuid })),
    );
  }
  if (absorbed.length > 0) tellOwner(context);
}

export async function conversationOnSite(
  { db }: Context,
  site: Site,
  { uuid }: ConversationRow,
  { topic, project }: Pick<Turn, "topic" | "project">,
): Promise<ConversationJob> {
  const ideaBranch = await db
    .selectFrom("idea_branches")
    .select("name")
    .where("projectUuid", "=", project.uuid)
    .where("subjectUuid", "=", topic.entityType === "idea" ? topic.entityUuid : project.uuid)
    .executeTakeFirst();
  const earlier = await lastConversationJob(db, uuid);
  return {
    kind: "conversation",
    base: projectOn(site, project.uuid).base,
    ideaBranch: ideaBranch?.name ?? null,
    branch: earlier?.branch ?? `plan-${nameFor(topic.title, uuid)}`,
  };
}

/** The branch that a conversation's last turn with a repository worked on, and the clone that has it. */
export function lastConversationJob(db: Db, conversationUuid: string | Expression<string>) {
  return db
    .selectFrom("turns")
    .leftJoin("hosts", "hosts.uuid", "turns.hostUuid")
    .select([sql<string>`turns.job ->> 'branch'`.as("branch"), "hosts.clone"])
    .where("conversationUuid", "=", conversationUuid)
    .where("kind", "=", "conversation")
    .where("job", "is not", null)
    .orderBy("number", "desc")
    .limit(1)
    .executeTakeFirst();
}
