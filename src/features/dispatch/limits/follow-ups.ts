import { type Expression, type RawBuilder, sql } from "kysely";
import { sub } from "../../../db/sql.ts";

/** A task that a turn files outside any proposal is paid for by the idea that the turn was working on. */

export const followUps = sub.selectFrom("tasks as follower").where("follower.proposalUuid", "is", null);

/** For a follow-up task, the idea, proposal or task that it stems from. For any other entity, itself. */
export function originOf(entityUuid: Expression<string>): RawBuilder<string> {
  return sql`coalesce(${followUps.select("follower.originUuid").where("follower.uuid", "=", entityUuid)}, ${entityUuid})`;
}
