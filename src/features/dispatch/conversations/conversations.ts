import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { type JobKindName, MODEL_KINDS } from "../../../contract/delivery.ts";
import type { Entity, UsageTotals } from "../../../contract/host-protocol.ts";
import type { PauseReason } from "../../../contract/vocabulary.ts";
import { findOne, found } from "../../../core/errors.ts";
import { uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../../core/paging.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { isoTime, literals, opaque, sub } from "../../../db/sql.ts";
import type { Db } from "../../../db/tables.ts";
import { actorOf } from "../../accounts/actors.ts";
import { findProject } from "../../projects/lookup.ts";
import { entityField, existingEntities, recordKeyOf } from "../../targets.ts";
import { isOnline } from "../hosts/availability.ts";
import { type BudgetUse, budgetOf } from "../limits/budgets.ts";
import { obstacleTo } from "../limits/obstacles.ts";
import { causeOfPause } from "../limits/pauses.ts";
import { totalSeconds, totalUsage } from "../limits/usage.ts";
import { needsConsent, storedWakes, waitingWakes, wakeFields } from "./waiting-wakes.ts";
import { topicOf } from "./wakes.ts";

/** What an owner reads about conversations. Nobody else does, the company's admin included. */

export const conversationInput = z.object({ conversationUuid: uuidOf("Conversation") });

export function ownConversations(db: Db, ownerUuid: string | Expression<string>) {
  return db
    .selectFrom("conversations")
    .innerJoin("actors as agent", "agent.uuid", "conversations.agentUuid")
    .where("agent.ownerUuid", "=", ownerUuid)
    .where("agent.removedAt", "is", null);
}

export function findConversation({ db, caller }: Context, uuid: string) {
  const row = ownConversations(db, caller.uuid).selectAll("conversations").where("conversations.uuid", "=", uuid);
  return findOne(row, "Conversation");
}

/** For a query over `conversations`. */
export const topicAndProject = [
  sql<Entity>`json_build_object('entityType', conversations."entityType", 'entityUuid', conversations."entityUuid",
    'entityKey', ${recordKeyOf(sql.ref("conversations.entityUuid"))}, 'title', ${entityField("conversations", "title")})`.as(
    "topic",
  ),
  jsonObjectFrom(
    sub
      .selectFrom("projects")
      .select(["uuid", "name", "prefix"])
      .where("projects.uuid", "=", entityField("conversations", "projectUuid")),
  )
    .$notNull()
    .as("project"),
] as const;

const turns = sub.selectFrom("turns").where("turns.conversationUuid", "=", sql.ref<string>("conversations.uuid"));
const lastWithModel = turns
  .select("kind")
  .where("kind", "in", literals(MODEL_KINDS))
  .orderBy("number", "desc")
  .limit(1);
/** Of the conversation's next turn. */
const likelyKind = sql<JobKindName>`coalesce(${lastWithModel}, 'conversation')`;
const lastWokenAt = storedWakes.select((eb) => eb.fn.max("wakes.createdAt").as("at"));

interface ShownPause {
  reason: PauseReason;
  detail: string | null;
  since: string;
  /** How many more of the owner's conversations the same cause has paused. */
  others: number;
  /** If a spent one of Start Development or Yolo is the cause. */
  budget: BudgetUse | null;
}

/** For a query over `conversations`. */
function pauseOf(db: Db, ownerUuid: string | Expression<string>): RawBuilder<ShownPause | null> {
  const causes = ownConversations(db, ownerUuid).select(causeOfPause.as("cause")).where("pauseReason", "is not", null);
  const spentBy = sql<string | null>`case when "pauseReason" = 'idea_budget' then "pauseCause"::uuid end`;
  return sql`case when "pauseReason" is not null then json_build_object(
    'reason', "pauseReason", 'detail', "pauseDetail", 'since', ${isoTime(sql.ref<string>("pausedAt"))},
    'others', cardinality(array_positions(array${causes}, ${causeOfPause})) - 1,
    'budget', ${budgetOf(spentBy)}) end`;
}

function described(db: Db, ownerUuid: string | Expression<string>) {
  const waiting = waitingWakes
    .select(["wakes.uuid", ...wakeFields, needsConsent.as("needsConsent")])
    .orderBy("wakes.createdAt")
    .orderBy("wakes.seq");
  return ownConversations(db, ownerUuid)
    .innerJoin("projects", (join) => join.on("projects.uuid", "=", entityField("conversations", "projectUuid")))
    .select(["conversations.uuid", "entityType", "entityUuid", entityField("conversations", "title").as("title")])
    .select(recordKeyOf(sql.ref("conversations.entityUuid")).as("entityKey"))
    .select(["projects.uuid as projectUuid", "projects.name as projectName", "runningTurnUuid", "turnCount as turns"])
    .select((eb) => [
      actorOf(eb.ref("conversations.agentUuid")).as("agent"),
      isOnline(eb.ref("conversations.agentUuid")).as("online"),
      obstacleTo(eb.ref("conversations.agentUuid"), eb.ref("conversations.entityUuid"), likelyKind).as("waitsFor"),
      pauseOf(db, ownerUuid).as("pause"),
      eb.exists(turns.where("status", "=", "running").where("reason", "is not", null)).as("isStopping"),
      turns.select("kind").orderBy(sql`status = 'running'`, "desc").orderBy("number", "desc").limit(1).as("kind"),
      jsonArrayFrom(waiting).as("waiting"),
      sql<UsageTotals>`${turns.select(totalUsage.as("usage"))}`.as("usage"),
      sql<number>`${turns.select(totalSeconds.as("seconds"))}`.as("seconds"),
      sql<string>`greatest(conversations."updatedAt", ${lastWokenAt})`.as("updatedAt"),
    ]);
}

type Described = Awaited<ReturnType<ReturnType<typeof described>["executeTakeFirstOrThrow"]>>;
type ConversationState = "running" | "stopping" | "paused" | "pending" | "idle";
export type Conversation = Omit<Described, "isStopping"> & { state: ConversationState };

function present({ isStopping, ...row }: Described): Conversation {
  if (row.runningTurnUuid) return { ...row, state: isStopping ? "stopping" : "running" };
  if (row.pause) return { ...row, state: "paused" };
  return { ...row, state: row.waiting.length > 0 ? "pending" : "idle" };
}

const readOne = prepared((db, { uuid, ownerUuid }: Slots<{ uuid: string; ownerUuid: string }>) =>
  described(db, ownerUuid).where("conversations.uuid", "=", opaque(uuid, "uuid")),
);

export async function readConversation({ db, caller }: Context, uuid: string): Promise<Conversation> {
  return present(found(await readOne.first(db, { uuid, ownerUuid: caller.uuid }), "Conversation"));
}

export const listConversations = operation({
  route: "GET /conversations",
  description: "Your agents' conversations: those that are running, then the most recent.",
  permission: "people",
  effect: "read",
  input: z.object({
    agentUuid: uuidOf("Agent").optional(),
    projectUuid: uuidOf("Project").optional(),
    entityUuid: uuidOf("Target").optional().describe("An idea, or a proposal, task or document, which may have one."),
    ...paged,
  }),
  list: "conversations",
  async run(context, { agentUuid, projectUuid, entityUuid, ...paging }) {
    if (agentUuid) await findOne(context.db.selectFrom("agents").select("uuid").where("uuid", "=", agentUuid), "Agent");
    if (projectUuid) await findProject(context, projectUuid);
    if (entityUuid) found((await existingEntities(context, [entityUuid]))[0], "Idea");
    let conversations = described(context.db, context.caller.uuid)
      .where((eb) => eb("turnCount", ">", 0).or(eb.exists(waitingWakes)))
      .orderBy(sql`"runningTurnUuid" is null`)
      .orderBy(sql`"updatedAt"`, "desc")
      .orderBy("conversations.seq", "desc");
    if (agentUuid) conversations = conversations.where("conversations.agentUuid", "=", agentUuid);
    if (projectUuid) conversations = conversations.where("projects.uuid", "=", projectUuid);
    if (entityUuid) {
      const topic = topicOf(sql`${entityUuid}::uuid`, sql.ref("conversations.agentUuid"));
      conversations = conversations.where((eb) =>
        eb("conversations.entityUuid", "=", topic).or("conversations.entityUuid", "=", entityUuid),
      );
    }
    return mapRows(await pageOf(conversations, paging), present);
  },
});

export const getConversation = operation({
  route: "GET /conversations/:conversationUuid",
  description: "A conversation of your agent: its state, the wakes that wait, and its cost and time.",
  permission: "people",
  effect: "read",
  input: conversationInput,
  run: (context, { conversationUuid }) => readConversation(context, conversationUuid),
});
