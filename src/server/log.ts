import { type Logger, pino } from "pino";
import type { Config } from "./config/config.ts";

/**
 * A net under the rule that no secret is passed to the log. In a database error, `detail` and `where` quote the
 * values of the row or parameter that was refused.
 */
const SECRET_PATHS = [
  ...["password", "apiKey", "authorization", "cookie"].flatMap((key) => [key, `*.${key}`]),
  "err.detail",
  "err.where",
];

/** The root logger, on standard output. Each part of the server logs through a child that names its `module`. */
export async function createLog({ level, pretty }: Config["log"]): Promise<Logger> {
  const destination = pretty
    ? (await import("pino-pretty")).default({ sync: true, singleLine: true, ignore: "pid,hostname" })
    : pino.destination({ sync: true });

  return pino(
    {
      level,
      redact: SECRET_PATHS,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination,
  );
}
