import { sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { JOB_KEY_PREFIX, JOB_KIND_NAMES, type JobKindName, runsModel } from "../../../contract/delivery.ts";
import type { TakenTurn, Turn, Usage } from "../../../contract/host-protocol.ts";
import { isUuid } from "../../../contract/text.ts";
import { FOR_PROGRAMS, found, invalid } from "../../../core/errors.ts";
import { listOf, otherwise } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { json, now, secondsFromNow, sub } from "../../../db/sql.ts";
import { hashToken } from "../../accounts/secrets.ts";
import { dropStaleWakes } from "../conversations/conversation-job.ts";
import { topicAndProject } from "../conversations/conversations.ts";
import { enterSite } from "../delivery/site.ts";
import { accepts, isLimited, settingsOf } from "../hosts/availability.ts";
import { announce } from "../hosts/doorbell.ts";
import { hearFrom, hostInput } from "../hosts/host-registry.ts";
import { DEFAULT_TURN_MINUTES } from "../limits/agent-settings.ts";
import { isBudgetSpent, usdLeft } from "../limits/budgets.ts";
import { applyBudget, heldByBudget, pause } from "../limits/pauses.ts";
import { totalUsage } from "../limits/usage.ts";
import { giveAttemptsTo } from "./fence.ts";
import type { Host, JobKind, Site, TurnPlan } from "./job-kind.ts";
import { JOB_KINDS } from "./kinds.ts";
import { forgetOldOutput } from "./transcript.ts";

/** Each command of a check or a merge has its own time limit. */
const SECONDS_WITHOUT_MODEL = 24 * 60 * 60;

const MISSED_TURNS =
  "Another session has worked on this since your last turn, so what you remember of it, in Chorus and in the files, may be out of date. Look again before you go on.";

const KINDS = Object.entries(JOB_KINDS) as [JobKindName, JobKind][];

const request = hostInput.extend({
  turnUuid: z
    .string()
    .toLowerCase()
    .refine(isUuid, otherwise(FOR_PROGRAMS, "must be a UUID that you make up"))
    .describe("A new random UUID. Repeating it gives the same turn."),
  key: z
    .string()
    .regex(new RegExp(`^${JOB_KEY_PREFIX}[\\w-]{43}$`), `must be ${JOB_KEY_PREFIX} and 32 random bytes in base64url`)
    .optional()
    .describe("A new random key, for the client of a build or a review."),
  skips: listOf(z.enum(JOB_KIND_NAMES), JOB_KIND_NAMES.length)
    .default([])
    .describe("The kinds of job that it does not want just now."),
});

type Request = z.output<typeof request>;

async function startTurn(
  context: Context,
  host: Host,
  kind: JobKindName,
  plan: TurnPlan,
  { turnUuid: uuid, key }: Request,
): Promise<void> {
  const { db } = context;
  const { conversation, taskUuids, job, ...turn } = plan;
  const { client, model, machine, directory } = host;
  const place = {
    conversationUuid: conversation.uuid,
    number: conversation.turnCount + 1,
    client,
    model,
    machine,
    directory,
  };
  const minutes = settingsOf(sql.val(host.agentUuid)).select("turnMinutes");
  const deadline = runsModel(kind)
    ? sql<string>`now() + make_interval(mins => coalesce(${minutes}, ${DEFAULT_TURN_MINUTES}))`
    : secondsFromNow(SECONDS_WITHOUT_MODEL);
  const keyHash = key && (kind === "build" || kind === "review") ? hashToken(key) : null;
  const started = await db
    .insertInto("turns")
    .values({ ...turn, ...place, uuid, kind, job: job && json(job), keyHash, hostUuid: host.uuid, deadline })
    .onConflict((existing) => existing.column("uuid").doNothing())
    .returning("uuid")
    .executeTakeFirst();
  if (!started)
    throw invalid(FOR_PROGRAMS, "This turnUuid has been used already. Make up a new random one for each turn.");

  const running = runsModel(kind) && { runningTurnUuid: uuid, cutShort: null };
  const counted = db.updateTable("conversations").set({ ...running, turnCount: place.number, updatedAt: now });
  await later(db, counted.where("uuid", "=", conversation.uuid));
  if (taskUuids.length > 0) await giveAttemptsTo(context, uuid, taskUuids);
  await forgetOldOutput(context, conversation.uuid, place.number);
  announce(context);
}

/** For a query over the `turns` of one session. */
const sessionUsage = sql<Usage>`coalesce((array_agg("sessionUsage" order by number desc))[1], ${totalUsage})`;

/** The same. A session that fails twice running is likely to fail for ever, as one does that has overflowed. */
const keepsFailing = sql<boolean>`(array_agg(turns.reason order by number desc))[1:2] = array['failed', 'failed']`;

async function readTurn({ db }: Context, host: Host, uuid: string): Promise<Turn | null> {
  const { client, machine, directory } = host;
  const lastSession = sub
    .selectFrom("turns")
    .select((eb) => [eb.ref("sessionId").$notNull().as("sessionId"), sessionUsage.as("usage")])
    .select([keepsFailing.as("keepsFailing"), sql<number>`max(number)`.as("lastTurn")])
    .where("conversationUuid", "=", sql.ref<string>("conversations.uuid"))
    .where((eb) => eb.and({ client, machine, directory }))
    .where("uuid", "!=", uuid)
    // Each review is a fresh session.
    .where(sql<boolean>`turns.kind = taken.kind and turns.kind <> 'review'`)
    .where("sessionId", "is not", null)
    .groupBy("sessionId")
    // A client that is given no model may go on with the session's, in place of the one in its settings.
    .$if(host.model === null, (sessions) => sessions.having(sql<boolean>`bool_and(turns.model is null)`))
    .orderBy((eb) => eb.fn.max("number"), "desc")
    .limit(1);
  const lastWork = sub
    .selectFrom("turns")
    .select(sql<number | null>`max(number)`.as("number"))
    .where("conversationUuid", "=", sql.ref<string>("conversations.uuid"))
    .where("uuid", "!=", uuid)
    .where(sql<boolean>`turns.kind = taken.kind and "sessionId" is not null`);
  const turn = await db
    .selectFrom("turns as taken")
    .innerJoin("conversations", "conversations.uuid", "taken.conversationUuid")
    .select(["taken.uuid", "conversationUuid", ...topicAndProject, "wakes", "prompt", "job"])
    .select([jsonObjectFrom(lastSession).as("session"), lastWork.as("lastWork")])
    .select(usdLeft(sql.ref("conversations.agentUuid"), sql.ref("conversations.entityUuid")).as("budgetUsd"))
    .select(sql<number>`greatest(0, ceil(date_part('epoch', deadline - now())))::int`.as("timeLimitSeconds"))
    .where("taken.uuid", "=", uuid)
    .where("status", "=", "running")
    .executeTakeFirst();
  if (!turn) return null;
  const { session, lastWork: lastTurn, job, budgetUsd, ...rest } = turn;
  const resume = session && !session.keepsFailing ? { sessionId: session.sessionId, usage: session.usage } : null;
  const prompt = resume && session?.lastTurn !== lastTurn ? `${rest.prompt}\n\n${MISSED_TURNS}` : rest.prompt;
  return { ...rest, prompt, resume, job: job ?? undefined, budgetUsd: budgetUsd ?? undefined };
}

/** The only query that runs, besides the host's sign of life, when a host without a repository has no work. */
const readState = prepared(
  (db, { hostUuid, turnUuid, agentUuid }: Slots<Record<"hostUuid" | "turnUuid" | "agentUuid", string>>) => {
    const turnsHere = sub.selectFrom("turns").where("hostUuid", "=", hostUuid);
    return db.selectNoFrom((eb) => [
      eb.exists(turnsHere.where("uuid", "=", turnUuid)).as("isRepeat"),
      jsonArrayFrom(turnsHere.select("kind").where("status", "=", "running")).as("running"),
      eb.exists(sub.selectFrom("jobs").where("agentUuid", "=", agentUuid)).as("hasJobs"),
      eb.exists(sub.selectFrom("conversations").where(heldByBudget(agentUuid))).as("isHeld"),
      isBudgetSpent(agentUuid).as("isSpent"),
      sub
        .selectFrom("hosts")
        .select(sql<number>`ceil(date_part('epoch', "limitedUntil" - now()))::int`.as("seconds"))
        .where("uuid", "=", hostUuid)
        .where(isLimited)
        .as("heldSeconds"),
    ]);
  },
);

/** Work that has no wake would otherwise wait for the budget with nothing in the Inbox. One pause is enough for that. */
async function showSpentBudget(context: Context, host: Host, site: Site): Promise<void> {
  for (const [kind, { nextInLine }] of KINDS) {
    const conversation = accepts(host, kind) && (await nextInLine?.(context, host, site));
    if (conversation) return pause(context, conversation.uuid, { reason: "token_budget" });
  }
}

export const takeTurn = operation({
  route: "POST /hosts/:hostUuid/turns",
  description: "As a host, start the next turn, if there is one. Asking keeps the agent online.",
  permission: null,
  effect: "write",
  input: request,
  async run(context, input): Promise<TakenTurn> {
    const { db, caller } = context;
    const { hostUuid, turnUuid, skips } = input;
    const host = await hearFrom(context, hostUuid);
    const state = found(await readState.first(db, { hostUuid, turnUuid, agentUuid: caller.uuid }), "Host");
    const heldSeconds = state.heldSeconds ?? undefined;
    if (state.isRepeat) return { turn: await readTurn(context, host, turnUuid), heldSeconds };
    const site = await enterSite(context, host);
    const hasWakes = state.hasJobs || state.isHeld;
    if (hasWakes) {
      await applyBudget(context, state.isSpent);
      await dropStaleWakes(context, site);
    }

    if (site && state.isSpent && !state.isHeld) await showSpentBudget(context, host, site);

    for (const [kind, { take }] of KINDS) {
      const alike = state.running.filter((turn) => runsModel(turn.kind) === runsModel(kind));
      const hasRoom = alike.length < host.capacity && !(runsModel(kind) && (state.isSpent || heldSeconds));
      if (!hasRoom || !accepts(host, kind) || skips.includes(kind) || (kind === "conversation" && !hasWakes)) continue;
      const plan = await take(context, host, site);
      if (!plan) continue;
      await startTurn(context, host, kind, plan, input);
      return { turn: await readTurn(context, host, turnUuid), heldSeconds };
    }
    return { turn: null, heldSeconds };
  },
});
