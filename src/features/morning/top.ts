import type { Top } from "../../contract/morning.ts";

/** No list in the report is longer, so its size does not grow with the night. */
export const MAX_ROWS = 50;

export function topOf<Row>(rows: Row[], limit = MAX_ROWS): Top<Row> {
  return { rows: rows.slice(0, limit), total: rows.length };
}
