import { sql } from "kysely";
import type { Context } from "../../../core/operation.ts";
import { prepared } from "../../../db/prepared.ts";
import { isToShip } from "../../delivery/idea-branches.ts";
import { readDeliveries } from "./deliveries.ts";

export interface ShipItem {
  kind: "ready_to_ship" | "fix_pull_request";
  entityType: "idea" | "project";
  entityUuid: string;
  title: string;
  projectUuid: string;
  since: string | null;
}

const mayWait = sql<boolean>`${isToShip} and "waitingSince" is not null`;

const anyWaiting = prepared((db) => db.selectFrom("idea_branches").select("uuid").where(mayWait).limit(sql.lit(1)));

/** The branches that wait for a person's word, and the pull requests that ask for more work. */
export async function shipItems(context: Context): Promise<ShipItem[]> {
  if (!(await anyWaiting.first(context.db, {}))) return [];
  return (await readDeliveries(context, mayWait)).flatMap(
    ({ delivery, ideaUuid, projectUuid, title, waitingSince }) => {
      const kind = delivery.state === "ready" ? "ready_to_ship" : delivery.objections.length > 0 && "fix_pull_request";
      if (!kind) return [];
      const entityType = ideaUuid ? "idea" : "project";
      return { kind, entityType, entityUuid: ideaUuid ?? projectUuid, title, projectUuid, since: waitingSince };
    },
  );
}
