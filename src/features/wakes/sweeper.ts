import type { Logger } from "pino";
import type { Database } from "../../db/database.ts";

export function startTurnSweeper(_database: Database, _log: Logger): { stop(): Promise<void> } {
  return { async stop() {} };
}
