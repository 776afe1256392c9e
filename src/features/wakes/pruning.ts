import { hasHadHost } from "../../core/hosting.ts";
import { secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { causeStands } from "./waiting.ts";

const FORGOTTEN_SECONDS = 7 * 24 * 60 * 60;

/** Deletes wakes that will never run, and hosts that are long gone. */
export async function pruneWakes(db: Db): Promise<void> {
  const forgotten = secondsFromNow(-FORGOTTEN_SECONDS);
  await db
    .deleteFrom("wakes")
    .where((eb) =>
      eb.or([
        eb.not(causeStands),
        eb("agentUuid", "in", eb.selectFrom("actors").select("actors.uuid").where("removedAt", "is not", null)),
        eb("createdAt", "<", forgotten)
          .and("action", "!=", "instruction")
          .and(eb.not(hasHadHost(eb.ref("wakes.agentUuid")))),
      ]),
    )
    .execute();
  await db.deleteFrom("hosts").where("status", "!=", "online").where("heardAt", "<", forgotten).execute();
}
