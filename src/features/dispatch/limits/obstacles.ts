import { type Expression, type RawBuilder, sql } from "kysely";
import type { JobKindName, ModelKind } from "../../../contract/delivery.ts";
import { isOnline, limitedUntil } from "../hosts/availability.ts";
import { isBudgetSpent, spentBudgetOver } from "./budgets.ts";

export type Obstacle = "budget" | "idea_budget" | "host" | "usage_limit";

/** Why an agent would start no turn of that kind on an entity now, even with nothing paused. Null if it would. */
export function obstacleTo(
  agentUuid: Expression<string>,
  entityUuid: Expression<string>,
  kind: ModelKind | Expression<JobKindName>,
): RawBuilder<Obstacle | null> {
  return sql`case when ${isBudgetSpent(agentUuid)} then 'budget'
    when ${spentBudgetOver(entityUuid)} is not null then 'idea_budget'
    when not ${isOnline(agentUuid)} then 'host'
    when ${limitedUntil(agentUuid, kind)} is not null then 'usage_limit' end`;
}
