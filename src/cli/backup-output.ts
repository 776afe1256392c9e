import { type Logger, pino } from "pino";
import { say } from "./progress.ts";

// What `chorus backup` and `chorus restore` say. All of it stays off standard output, which may be the backup.

export const STANDARD_STREAM = "-";

/** Warnings as plain lines. */
export const log: Logger = pino({ level: "warn" }, { write: (line) => say(JSON.parse(line).msg) });
