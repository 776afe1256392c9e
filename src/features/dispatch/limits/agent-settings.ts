import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { positiveInteger, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { countOf, isoTime, sub } from "../../../db/sql.ts";
import { agentChanged, requireOwnAgent } from "../../accounts/agents.ts";
import { runnableWakes } from "../conversations/waiting-wakes.ts";
import { isOnline, limitOfHost, onlineHostsOf } from "../hosts/availability.ts";
import { alertAgent } from "../hosts/doorbell.ts";
import { isBudgetSpent, tokenBudget, tokensToday, usdBudget, usdToday } from "./budgets.ts";
import { heldByBudget, UNPAUSED } from "./pauses.ts";

export const DEFAULT_TURN_MINUTES = 60;

function agentStates({ db, caller }: Context) {
  const agent = sql.ref<string>("actors.uuid");
  const conversations = sub.selectFrom("conversations").where("conversations.agentUuid", "=", agent);
  const lastFinished = conversations
    .innerJoin("turns", "turns.conversationUuid", "conversations.uuid")
    .where("turns.status", "=", "ended")
    .where("turns.outputTokens", ">", 0)
    .orderBy("turns.seq", "desc")
    .limit(1);
  const hosts = onlineHostsOf(agent)
    .select(["hosts.uuid", "client", "model", "machine", "directory", "capacity", "kinds", "standsInFor"])
    .select((eb) => [
      isoTime(eb.ref("hosts.createdAt")).as("since"),
      limitOfHost.as("limit"),
      countOf(eb.selectFrom("turns").whereRef("hostUuid", "=", "hosts.uuid").where("turns.status", "=", "running")).as(
        "running",
      ),
    ])
    .orderBy("hosts.seq");
  return db
    .selectFrom("actors")
    .leftJoin("wake_settings", "wake_settings.agentUuid", "actors.uuid")
    .select(["actors.uuid", "actors.name", isOnline(agent).as("online"), jsonArrayFrom(hosts).as("hosts")])
    .select([
      countOf(conversations.where("runningTurnUuid", "is not", null)).as("running"),
      countOf(conversations.where(sub.exists(runnableWakes))).as("queued"),
      sql<boolean>`coalesce("openToCompany", false)`.as("openToCompany"),
      "dailyTokenBudget",
      "dailyUsdBudget",
      sql<number>`coalesce("turnMinutes", ${sql.lit(DEFAULT_TURN_MINUTES)})`.as("turnMinutes"),
      tokensToday.as("tokensToday"),
      usdToday.as("usdToday"),
      isBudgetSpent(agent).as("isBudgetSpent"),
      sql<boolean | null>`${lastFinished.select(sql`turns."costUsd" is not null`.as("reportsCost"))}`.as("reportsCost"),
    ])
    .where("ownerUuid", "=", caller.uuid)
    .where("removedAt", "is", null);
}

export const listAgentStates = operation({
  route: "GET /agent-states",
  description:
    "Your agents, online ones first: their hosts, running and queued conversations, limits and spending today.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  run: async (context) => ({ agents: await agentStates(context).orderBy("online", "desc").orderBy("name").execute() }),
});

export const listOnlineAgents = operation({
  route: "GET /online-agents",
  description: "The company's agents that have a host online.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  async run({ db }) {
    const hosts = await db.selectFrom("hosts").select("agentUuid").distinct().where("status", "=", "online").execute();
    return { agentUuids: hosts.map(({ agentUuid }) => agentUuid) };
  },
});

export const setWakeSettings = operation({
  route: "PATCH /agents/:agentUuid/wake-settings",
  description: "Change who may wake your agent, and the limits on its turns.",
  permission: "people",
  effect: "overwrite",
  input: z.object({
    agentUuid: uuidOf("Agent"),
    openToCompany: z.boolean().optional().describe("Whether anyone's wake runs without your consent."),
    dailyTokenBudget: tokenBudget.nullable().optional().describe("Input and output tokens per UTC day; null for none."),
    dailyUsdBudget: usdBudget
      .nullable()
      .optional()
      .describe("US dollars per UTC day, as its client reports them; null for none."),
    turnMinutes: positiveInteger.max(1440).optional().describe("The time limit of turns that start from now on."),
  }),
  async run(context, settings) {
    const { db, caller } = context;
    const { agentUuid } = settings;
    await requireOwnAgent(context, agentUuid);
    const saved = db.insertInto("wake_settings").values(settings);
    await later(
      db,
      saved.onConflict((existing) => existing.column("agentUuid").doUpdateSet(settings)),
    );
    const held = db.updateTable("conversations").set(UNPAUSED).where(heldByBudget(agentUuid));
    await later(db, held.where(isBudgetSpent(sql.val(agentUuid)), "=", false));
    agentChanged(context, agentUuid);
    await alertAgent(context, { uuid: agentUuid, ownerUuid: caller.uuid });
    return agentStates(context).where("actors.uuid", "=", agentUuid).executeTakeFirstOrThrow();
  },
});
