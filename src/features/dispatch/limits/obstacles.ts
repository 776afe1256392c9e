import { type Expression, type RawBuilder, sql } from "kysely";
import { isAvailable, isOnline } from "../hosts/availability.ts";
import { isBudgetSpent, spentBudgetOver } from "./budgets.ts";

export type Obstacle = "budget" | "idea_budget" | "host" | "usage_limit";

/** Why an agent would start no turn on an entity now, even with nothing paused. Null if it would. */
export function obstacleTo(agentUuid: Expression<string>, entityUuid: Expression<string>): RawBuilder<Obstacle | null> {
  return sql`case when ${isBudgetSpent(agentUuid)} then 'budget'
    when ${spentBudgetOver(entityUuid)} is not null then 'idea_budget'
    when not ${isOnline(agentUuid)} then 'host'
    when not ${isAvailable(agentUuid)} then 'usage_limit' end`;
}
