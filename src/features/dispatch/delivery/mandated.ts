import { type RawBuilder, sql } from "kysely";
import type { Mandate } from "../../../contract/host-protocol.ts";
import { sub } from "../../../db/sql.ts";
import { needsConsent, storedWakes } from "../conversations/waiting-wakes.ts";

/** The request that stands on an idea, for a query over `ideas`: one that its holder has taken up, or may take up. */
export const mandateOfIdea: RawBuilder<Mandate | null> = sql`${sub
  .selectFrom("conversations")
  .select((eb) =>
    eb.fn
      .coalesce(
        storedWakes
          .select("wakes.action")
          .where("wakes.action", "in", ["start_development", "yolo_requested"])
          .where(needsConsent, "=", false)
          .orderBy("wakes.createdAt", "desc")
          .limit(1),
        "conversations.mandate",
      )
      .as("mandate"),
  )
  .where("conversations.agentUuid", "=", sql.ref<string>("ideas.assigneeUuid"))
  .where("conversations.entityUuid", "=", sql.ref<string>("ideas.uuid"))
  // An owner who interrupts an idea's conversation wants no more of it started.
  .where("conversations.pauseReason", "is distinct from", "person")}`;
