import { countRows } from "../../core/paging.ts";
import type { Db } from "../../db/tables.ts";

/** The number on the bell, which the notification stream's frames carry. */
export function countUnread(db: Db, recipientUuid: string): Promise<number> {
  const own = db.selectFrom("notifications").select("uuid").where("recipientUuid", "=", recipientUuid);
  return countRows(own.where("archivedAt", "is", null).where("readAt", "is", null));
}
