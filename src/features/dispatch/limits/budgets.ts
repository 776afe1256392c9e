import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import type { Budget } from "../../../contract/host-protocol.ts";
import type { Context } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { exists, now, opaque, sub } from "../../../db/sql.ts";
import { ideasBehind } from "../../ideas/building.ts";
import { settingsOf } from "../hosts/availability.ts";
import { originOf } from "./follow-ups.ts";
import { inDollars } from "./usage.ts";

/** What an agent may spend in a day, and what one press of Start Development or Yolo may spend on an idea. */

export const tokenBudget = z.int().min(1).max(1e15);
export const usdBudget = z.number().min(0.01).max(1e9);

/** A day begins at midnight UTC. */
function today(column: "spentTokens" | "spentUsd"): RawBuilder<number> {
  return sql`case when wake_settings."spentAt" >= date_trunc('day', now(), 'utc')
    then ${sql.ref(`wake_settings.${column}`)} else 0 end`;
}

/** These two are for a query over `wake_settings`. */
export const tokensToday: RawBuilder<number> = today("spentTokens");
export const usdToday: RawBuilder<number> = inDollars(today("spentUsd"));

export function isBudgetSpent(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(
    settingsOf(agentUuid).where((eb) => eb("dailyTokenBudget", "<=", tokensToday).or("dailyUsdBudget", "<=", usdToday)),
  );
}

const usdSpentOnIdea = inDollars(sql`idea_budgets."spentUsd"`);

/** The budgets of the ideas that an idea, proposal, task or document is work on. */
function budgetsOver(entityUuid: Expression<string>) {
  const origin = originOf(entityUuid);
  const ideas = ideasBehind(origin).select("ideas.uuid");
  return sub.selectFrom("idea_budgets").where((eb) => eb("ideaUuid", "=", origin).or("ideaUuid", "in", ideas));
}

/** The idea whose spent budget holds up work on an entity, or null. */
export function ideaOverBudget(entityUuid: Expression<string>): RawBuilder<string | null> {
  const spent = budgetsOver(entityUuid).where((eb) =>
    eb("tokens", "<=", eb.ref("spentTokens")).or("usd", "<=", usdSpentOnIdea),
  );
  return sql`${spent.select("ideaUuid").orderBy("ideaUuid").limit(sql.lit(1))}`;
}

/** Null without a budget in money. */
export function usdLeft(agentUuid: Expression<string>, entityUuid: Expression<string>): RawBuilder<number | null> {
  const ofAgent = settingsOf(agentUuid).select(sql`"dailyUsdBudget" - ${usdToday}`.as("usd"));
  const ofIdeas = budgetsOver(entityUuid).select(sql`min(usd - ${usdSpentOnIdea})`.as("usd"));
  return inDollars(sql`least(${ofAgent}, ${ofIdeas})`);
}

interface Spending extends Required<Budget> {
  agentUuid: string;
  entityUuid: string;
}

const chargeAgent = prepared((db, { agentUuid, tokens, usd }: Slots<Spending>) =>
  db
    .updateTable("wake_settings")
    .set({ spentTokens: sql`${tokensToday} + ${tokens}`, spentUsd: sql`${today("spentUsd")} + ${usd}`, spentAt: now })
    .where("agentUuid", "=", agentUuid),
);

const chargeIdeas = prepared((db, { entityUuid, tokens, usd }: Slots<Spending>) =>
  db
    .updateTable("idea_budgets")
    .set({ spentTokens: sql`"spentTokens" + ${tokens}`, spentUsd: sql`"spentUsd" + ${usd}` })
    .where("ideaUuid", "in", budgetsOver(opaque(entityUuid, "uuid")).select("ideaUuid")),
);

export async function charge({ db }: Context, spending: Spending): Promise<void> {
  await chargeAgent.later(db, spending);
  await chargeIdeas.later(db, spending);
}

/**
 * Each press starts its own count, and one without a budget ends the last one's. Only the agent's owner can loosen a
 * budget in that way, so another person's press sets one only where there is none.
 */
export async function setIdeaBudget(
  { db }: Context,
  ideaUuid: string,
  { usd, tokens }: Budget = {},
  isOwner: boolean,
): Promise<void> {
  if (isOwner) await later(db, db.deleteFrom("idea_budgets").where("ideaUuid", "=", ideaUuid));
  if (usd === undefined && tokens === undefined) return;
  const budget = db.insertInto("idea_budgets").values({ ideaUuid, usd, tokens });
  await later(
    db,
    budget.onConflict((existing) => existing.doNothing()),
  );
}

/** Grants the same amount once more. */
export function renewIdeaBudget({ db }: Context, ideaUuid: string): Promise<void> {
  return later(
    db,
    db.updateTable("idea_budgets").set({ spentUsd: 0, spentTokens: 0 }).where("ideaUuid", "=", ideaUuid),
  );
}

export interface IdeaBudget {
  usd: number | null;
  tokens: number | null;
  spentUsd: number;
  spentTokens: number;
}

export function budgetOfIdea(ideaUuid: Expression<string | null>): RawBuilder<IdeaBudget | null> {
  return jsonObjectFrom(
    sub
      .selectFrom("idea_budgets")
      .select(["usd", "tokens", usdSpentOnIdea.as("spentUsd"), "spentTokens"])
      .where("ideaUuid", "=", ideaUuid),
  );
}
