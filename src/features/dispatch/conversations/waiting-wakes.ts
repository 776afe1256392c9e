import { type Expression, type RawBuilder, sql } from "kysely";
import { exists, isoTime, sub } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";
import { actorOf } from "../../accounts/actors.ts";
import { entityField, recordKeyOf } from "../../targets.ts";
import { settingsOf } from "../hosts/availability.ts";
import { causeStands } from "../rules.ts";

/** Which wakes still wait, and which of those may run. Each condition here is for a query over `wakes`. */

export function wakesOf({ agentUuid, entityUuid }: RowOf<"conversations">): RawBuilder<boolean> {
  return sql`wakes."agentUuid" = ${agentUuid} and wakes."topicUuid" = ${entityUuid}`;
}

export function isOpenToCompany(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(settingsOf(agentUuid).where("openToCompany", "=", true));
}

export const needsConsent: RawBuilder<boolean> = sql`(wakes."fromOutside" and not ${isOpenToCompany(sql.ref("wakes.agentUuid"))})`;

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
  recordKeyOf(sql.ref("wakes.entityUuid")).as("entityKey"),
  entityField("wakes", "title").as("title"),
  actorOf(sql.ref<string>("wakes.actorUuid")).as("actor"),
  "wakes.message",
  isoTime(sql.ref<string>("wakes.createdAt")).as("createdAt"),
] as const;
