import type { Context } from "./operation.ts";

/** A guess at a row's short fields. If it is too low, the MCP adapter shortens the reply further. */
const ROW_BYTES = 500;
const SHARE_FOR_ROWS = 0.8;

/**
 * How many of the first rows are worth loading, given the bytes of each one's long texts. It is all of them unless those
 * texts alone pass the reply's limit.
 */
export function rowsThatFit({ replyBytes }: Context, rows: readonly { bytes: number }[]): number {
  if (rows.reduce((sum, { bytes }) => sum + bytes, 0) <= replyBytes) return rows.length;
  let room = replyBytes * SHARE_FOR_ROWS;
  return rows.findIndex(({ bytes }) => {
    room -= bytes + ROW_BYTES;
    return room < 0;
  });
}
