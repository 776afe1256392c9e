import { randomUUID } from "node:crypto";
import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import type { ChorusEvent } from "../../../contract/events.ts";
import type { WakeAction } from "../../../contract/host-protocol.ts";
import { type Caller, isPerson } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, countOf, literals, sub } from "../../../db/sql.ts";
import { wakesOf } from "../conversations/waiting-wakes.ts";
import type { ConversationRow } from "../jobs/job-kind.ts";
import { originOf } from "./follow-ups.ts";
import { LOOP_TURNS, type Pause } from "./pauses.ts";

/**
 * Turns that caused one another form a chain. Whatever a turn leaves for another to take up (a wake, a new task, a
 * submitted proposal) carries the turn's chain, and the turn that takes it up joins that chain.
 */

/** A client that does not name its turn is taken to run in its agent's newest conversation turn. */
function turnOf({ uuid, turnUuid }: Caller) {
  return sub
    .selectFrom("turns as causing")
    .innerJoin("conversations as its", "its.uuid", "causing.conversationUuid")
    .where("its.agentUuid", "=", uuid)
    .where((eb) =>
      turnUuid
        ? eb("causing.uuid", "=", turnUuid)
        : eb("causing.uuid", "=", eb.ref("its.runningTurnUuid")).and("causing.kind", "=", "conversation"),
    )
    .orderBy("causing.seq", "desc")
    .limit(1);
}

export async function chainOfCall({ db, caller }: Context): Promise<string | null> {
  if (isPerson(caller)) return null;
  const chain = db.selectNoFrom(turnOf(caller).select("causing.chainUuid").as("uuid"));
  return (await chain.executeTakeFirstOrThrow()).uuid;
}

/** For a query over `tasks`. An approved task starts a chain of its own, however many are built side by side. */
export const chainOfTask: RawBuilder<string> = sql`case when tasks."fromApproval" then tasks.uuid
  else coalesce(tasks."chainUuid", tasks.uuid) end`;

const ASKS_FOR_WORK: WakeAction[] = ["task_assigned", "task_reopened", "task_unblocked"];

/** The chain of a wake that asks for work on a task, or null. One turn may hand out any number of tasks. */
export function chainOfWork(action: Expression<string>, entityUuid: Expression<string>): RawBuilder<string | null> {
  const task = sub.selectFrom("tasks").select(chainOfTask.as("uuid")).where("tasks.uuid", "=", entityUuid);
  return sql`case when ${action} in ${literals(ASKS_FOR_WORK)} then ${task} end`;
}

/** The tasks that a turn files at a person's request, or to mend a review, are its plan: each starts its own chain. */
const plansTasks = sql<boolean>`jsonb_path_exists(causing.wakes::jsonb,
  '$[*] ? (@.actor.type == "user" || @.action == "code_review_failed")')`;

/** Marks the tasks that a call has filed, and the proposal that it has submitted. */
export async function carryChain({ db, caller }: Context, events: readonly ChorusEvent[]): Promise<void> {
  if (isPerson(caller)) return;
  const chain = turnOf(caller).select("causing.chainUuid");
  const filed = events.flatMap((event) =>
    event.type === "record.created" && event.subject.type === "task" ? event.subject.uuid : [],
  );
  const tasks = db.updateTable("tasks").where("uuid", "=", anyOf(filed));
  const originUuid = turnOf(caller).select(originOf(sql.ref("its.entityUuid")).as("uuid"));
  if (filed.length > 0) await later(db, tasks.set({ chainUuid: chain.where(plansTasks, "=", false), originUuid }));
  for (const event of events) {
    if (event.type !== "proposal.submitted") continue;
    await later(db, db.updateTable("proposals").set({ chainUuid: chain }).where("uuid", "=", event.subject.uuid));
  }
}

/** A turn that was lost or limited, and so runs again, is counted once. */
function countedTurns(chainUuid: string | Expression<string>) {
  return sub
    .selectFrom("turns")
    .where("turns.chainUuid", "=", chainUuid)
    .where(sql<boolean>`not turns."runsAgain" and (turns.automatic or turns.kind <> 'conversation')`);
}

/**
 * The chain that a conversation's next turn joins: the longest among its wakes, or else that of its last turn. A
 * person's wake starts a new one.
 */
export async function chainOfWakes(
  { db }: Context,
  conversation: ConversationRow,
  isWanted: Expression<SqlBool>,
): Promise<string> {
  const wakes = sub.selectFrom("wakes").where(wakesOf(conversation)).where(isWanted);
  const longest = wakes
    .select("wakes.chainUuid")
    .where("wakes.chainUuid", "is not", null)
    .orderBy(countOf(countedTurns(sql.ref<string>("wakes.chainUuid"))), "desc")
    .limit(1);
  const last = sub
    .selectFrom("turns")
    .select("chainUuid")
    .where((eb) => eb.and({ conversationUuid: conversation.uuid, kind: "conversation" }))
    .orderBy("number", "desc")
    .limit(1);
  const { byPerson, uuid } = await db
    .selectNoFrom((eb) => [
      eb.exists(wakes.innerJoin("users", "users.uuid", "wakes.actorUuid")).as("byPerson"),
      eb.fn.coalesce(longest, last).as("uuid"),
    ])
    .executeTakeFirstOrThrow();
  return (!byPerson && uuid) || randomUUID();
}

/** When a person last acted on what these conversations are about, or an approved task there was first done. */
function lastProgressIn(isInChain: Expression<SqlBool>): RawBuilder<string> {
  const conversations = sub.selectFrom("conversations").where(isInChain);
  const topics = sql<string[]>`array${conversations.select("entityUuid")}`;
  const proposals = sub
    .selectFrom("proposals")
    .select("proposals.uuid")
    .where(sql<boolean>`("inputUuids" && ${topics} or proposals.uuid = any(${topics}))`);
  const tasks = sub
    .selectFrom("tasks")
    .select("tasks.uuid")
    .where((eb) => eb("proposalUuid", "in", proposals).or("tasks.uuid", "=", anyOf(topics)));
  const approved = tasks.where((eb) =>
    eb("fromApproval", "=", true).or("createdBy", "in", eb.selectFrom("users").select("users.uuid")),
  );
  const actedAt = sub
    .selectFrom("activities")
    .select((eb) => eb.fn.max("createdAt").as("at"))
    .where("targetUuid", "=", anyOf(sql<string[]>`${topics} || array${proposals} || array${tasks}`))
    .where("actorType", "=", "user");
  // Only the first time, or reopening and verifying one task would pass for progress.
  const doneAt = sub
    .selectFrom("activities")
    .select((eb) => eb.fn.min("createdAt").as("at"))
    .where("targetUuid", "=", anyOf(sql<string[]>`array${approved}`))
    .where("action", "in", ["verified", "merged"])
    .groupBy(["targetUuid", "action"])
    .orderBy("at", "desc")
    .limit(1);
  const attendedAt = conversations.select((eb) => eb.fn.max("attendedAt").as("at"));
  return sql`greatest('-infinity', ${attendedAt}, ${actedAt}, ${doneAt})`;
}

/** Undefined unless the chain has used up its turns, so that the calling agent's next one on this entity must not start. */
export async function pauseForLoop(
  { db, caller }: Context,
  chainUuid: string,
  entityUuid: string,
): Promise<Pause | undefined> {
  const turns = countedTurns(chainUuid);
  async function areTooMany(counted: typeof turns): Promise<boolean> {
    return (await db.selectNoFrom(countOf(counted).as("count")).executeTakeFirstOrThrow()).count >= LOOP_TURNS;
  }
  if (!(await areTooMany(turns))) return undefined;
  const isInChain = sql<boolean>`(conversations.uuid in ${turns.select("conversationUuid")}
    or ("agentUuid", "entityUuid") = (${caller.uuid}, ${entityUuid}))`;
  const isLooping = await areTooMany(turns.where("startedAt", ">", lastProgressIn(isInChain)));
  return isLooping ? { reason: "loop", cause: chainUuid } : undefined;
}
