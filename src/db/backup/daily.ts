import type { Logger } from "pino";
import type { Database } from "../database.ts";

export function startDailyBackups(_database: Database, _dataDir: string, _log: Logger): { stop(): Promise<void> } {
  return { async stop() {} };
}
