import { type ConnectionFlags, resolveConnection } from "../../client/connection.ts";
import { ClientError, isRefusedByChorus, ToolFailure } from "../../client/errors.ts";
import { rest } from "../../client/rest.ts";
import type { MorningReport } from "../../contract/morning.ts";
import { reportLines } from "./sections.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const [NARROWEST, USUAL_WIDTH, WIDEST] = [40, 80, 160];

/** A date or time without a zone is local, as the report prints them. */
function parseSince(given: string): string {
  const text = given.trim();
  const [, count, unit = ""] = /^(\d{1,5}(?:\.\d+)?) ?([mhd])$/i.exec(text) ?? [];
  const [, day, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
  // Node takes February 30 for a day in March.
  const isRealDay = day && new Date(day).toJSON()?.startsWith(day);
  const ago = Number(count) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN);
  const time = isRealDay ? Date.parse(`${day}T${clock}`) : Date.now() - ago;
  if (Number.isNaN(time))
    throw new ClientError('--since takes a length such as 90m, 12h or 7d, or a time such as "2030-01-31 18:00".');
  if (time > Date.now()) throw new ClientError("--since is in the future. Give a time that has passed.");
  return new Date(time).toISOString();
}

/** `JSON.stringify` leaves these as they are, and some terminals act on them. */
function escapeControls(json: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, escaped);
}

/** `chorus status` */
export async function status(flags: ConnectionFlags & { since?: string; json?: boolean }): Promise<void> {
  const query = { since: flags.since === undefined ? undefined : parseSince(flags.since) };
  const connection = resolveConnection({ ...flags, folder: process.cwd() });
  const report = await rest<MorningReport>(connection, "GET", "/morning-report", { query }).catch((error: unknown) => {
    throw isRefusedByChorus(error) ? new ToolFailure(error.message) : error;
  });
  if (flags.json) return console.log(escapeControls(JSON.stringify(report)));
  const { columns, isTTY } = process.stdout;
  const width = Math.min(WIDEST, Math.max(NARROWEST, Number(process.env.COLUMNS) || columns || USUAL_WIDTH));
  const screen = { width, hasColours: Boolean(isTTY) && process.stdout.hasColors() };
  console.log(reportLines(report, screen, connection.url).join("\n"));
}
