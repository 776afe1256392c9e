import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import { isMandate } from "../../../contract/host-protocol.ts";
import { isPerson } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import type { TakenWake } from "../../../db/dispatch-tables.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { exists, json, opaque, sub } from "../../../db/sql.ts";
import { isIdeaInHand } from "../../ideas/building.ts";
import { entityField } from "../../targets.ts";
import { onlineHostsOf } from "../hosts/availability.ts";
import { turnAttempts } from "../jobs/fence.ts";
import type { ConversationRow, Host, JobKind } from "../jobs/job-kind.ts";
import { dropJobs, isConversationOfJob } from "../jobs/queue.ts";
import { pauseIfLooping } from "../limits/pauses.ts";
import { causeStands } from "../rules.ts";
import { topicAndProject } from "./conversations.ts";
import { promptFor } from "./prompt.ts";
import { needsConsent, storedWakes, wakeFields, wakesOf } from "./waiting-wakes.ts";
import { restoreWakes, storeWakes } from "./wakes.ts";

/** The job that runs a conversation's next turn, from the wakes that wait in it. */

/** More than these wait for the next turn, so that a prompt stays readable. */
const WAKES_PER_TURN = 30;

async function takeWakes({ db }: Context, conversation: ConversationRow): Promise<TakenWake[]> {
  const oldest = sub
    .selectFrom("wakes")
    .select("uuid")
    .where(wakesOf(conversation))
    .where(needsConsent, "=", false)
    .orderBy("createdAt")
    .orderBy("seq")
    .limit(WAKES_PER_TURN);
  const taken = await db
    .deleteFrom("wakes")
    .where("uuid", "in", oldest)
    .returning(["seq", ...wakeFields])
    .execute();
  return taken.sort((a, b) => a.createdAt.localeCompare(b.createdAt) || a.seq - b.seq).map(({ seq, ...wake }) => wake);
}

function turnsOf(conversationUuid: string) {
  return sub.selectFrom("turns").select("uuid").where("conversationUuid", "=", conversationUuid);
}

function readOccasion({ db }: Context, { uuid, agentUuid, entityUuid }: ConversationRow) {
  const held = turnAttempts
    .innerJoin("tasks", "tasks.uuid", "attempts.taskUuid")
    .select(["tasks.uuid", "tasks.title", sql<number | null>`case when outcome is null then attempt end`.as("attempt")])
    .where("turnUuid", "in", turnsOf(uuid))
    .where("tasks.assigneeUuid", "=", agentUuid)
    .where("tasks.status", "in", ["assigned", "in_progress"])
    .where((eb) => eb("outcome", "is", null).or("outcome", "=", "handed_over"))
    .where("attempts.number", "=", (eb) =>
      eb
        .selectFrom("attempts as every")
        .select(sql<number>`max(every.number)`.as("last"))
        .whereRef("every.taskUuid", "=", "tasks.uuid"),
    )
    .orderBy("tasks.seq");
  return db
    .selectFrom("conversations")
    .select(topicAndProject)
    .select((eb) => [
      jsonArrayFrom(held).as("heldTasks"),
      eb.parens(isIdeaInHand(sql.val(entityUuid), sql.val(agentUuid))).as("inHand"),
      exists(storedWakes).as("hasMore"),
    ])
    .where("uuid", "=", uuid)
    .executeTakeFirstOrThrow();
}

/** A conversation's files and session are where its last turn ran, so while a host is there, it is that host's. */
function belongsElsewhere(host: Host): Expression<SqlBool> {
  return sub.exists(
    onlineHostsOf(sql.val(host.agentUuid))
      .innerJoin("turns as last", (join) =>
        join
          .onRef("last.client", "=", "hosts.client")
          .onRef("last.machine", "=", "hosts.machine")
          .onRef("last.directory", "=", "hosts.directory"),
      )
      .where("last.conversationUuid", "=", sql.ref<string>("conversations.uuid"))
      .where("last.number", "=", sql.ref<number>("conversations.turnCount"))
      .where("last.reason", "is distinct from", "failed")
      .where("hosts.uuid", "!=", host.uuid)
      .where(
        sql<boolean>`(hosts."projectUuids" is null or ${entityField("conversations", "projectUuid")} = any(hosts."projectUuids"))`,
      ),
  );
}

const dropStaleWakes = prepared((db, { agentUuid }: Slots<{ agentUuid: string }>) =>
  db.deleteFrom("wakes").where("agentUuid", "=", opaque(agentUuid, "uuid")).where(causeStands, "=", false),
);

const wakesOfJob = sub.selectFrom("conversations").where(isConversationOfJob).where(sub.exists(storedWakes));

/** For a query over `jobs`. */
export const jobHasNoWakes: RawBuilder<boolean> = sql`jobs.kind = 'conversation' and not exists ${wakesOfJob}`;

export const conversationJob: JobKind = {
  async dropStale({ db, caller }) {
    await dropStaleWakes.later(db, { agentUuid: caller.uuid });
    await dropJobs(db, sql`jobs."agentUuid" = ${caller.uuid} and ${jobHasNoWakes}`);
  },

  readySince(host) {
    const allowed = storedWakes.where(needsConsent, "=", false);
    const oldest = allowed.select((eb) => eb.fn.min("wakes.createdAt").as("at"));
    return sql`case when not ${belongsElsewhere(host)} then ${oldest} end`;
  },

  async start(context, conversation) {
    const { db, caller } = context;
    if (await pauseIfLooping(context, conversation)) return undefined;
    const wakes = await takeWakes(context, conversation);
    if (wakes.length === 0) return undefined;

    const { inHand, hasMore, ...occasion } = await readOccasion(context, conversation);
    const asked = wakes.map(({ action }) => action).findLast(isMandate);
    const mandate = inHand ? (asked ?? conversation.mandate) : null;
    await later(db, db.updateTable("conversations").set({ mandate }).where("uuid", "=", conversation.uuid));
    return {
      automatic: !wakes.some(({ action, actor }) => isPerson(actor) && ["instruction", "resumed"].includes(action)),
      wakes: json(wakes),
      prompt: promptFor({ ...occasion, agentName: caller.name, wakes, mandate, cutShort: conversation.cutShort }),
      // The session that is resumed still holds what its last turn held.
      taskUuids: uuidsOf(occasion.heldTasks.filter(({ attempt }) => attempt !== null)),
      hasMore,
    };
  },

  async end(context, conversation, { turn, reason, leftTasks }) {
    // What a person interrupted comes back only if they resume it: they may want something else instead.
    if (reason === null || reason === "person") return;
    await restoreWakes(context, conversation, turn.wakes);
    // The turn may have dealt with its wakes and gone on to other tasks.
    const mayBuildMore = reason === "task_closed" && conversation.mandate;
    if (leftTasks || (mayBuildMore && (await readOccasion(context, conversation)).inHand))
      await storeWakes(context, [{ ...conversation, action: "resumed" }]);
  },
};
