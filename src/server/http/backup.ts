import { Hono } from "hono";
import { FOR_PROGRAMS, forbidden } from "../../core/errors.ts";
import { BACKUP_ROUTE, fillRequest } from "../../db/backup/requests.ts";
import { readJsonBody } from "./body.ts";
import type { AppOptions, Env } from "./exchange.ts";

/** How `chorus backup` reaches an embedded database that this server has open. */
export function backupRoutes({ database, dataDir }: AppOptions): Hono<Env> {
  return new Hono<Env>().post(BACKUP_ROUTE, async (c) => {
    const { id } = await readJsonBody(c);
    const rows =
      dataDir && typeof id === "string" ? await fillRequest(database.db, dataDir, id, c.req.raw.signal) : undefined;
    if (rows === undefined) {
      throw forbidden(
        FOR_PROGRAMS,
        "A backup needs access to the server's database. Run `chorus backup FILE` where the server runs.",
      );
    }
    return c.json({ success: true, data: { rows } });
  });
}
