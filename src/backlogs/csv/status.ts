import type { ImportedStatus } from "../../contract/backlog.ts";
import { fold, statusOf, type UnknownStatuses } from "../words.ts";
import type { Cells } from "./cells.ts";
import type { Writer } from "./columns.ts";

const DATE = /(?<![\d.,])(?:19|20)\d\d\b|\d[/.-]\w+[/.-]\d/;
const TICK = /^(?:yes|y|true|x|1|100 ?%|✓|✔\ufe0f?|✅|☑\ufe0f?|ja|wahr|oui|vrai|s[ií]m?|да|是|はい)$/i;
const NO_TICK = /^(?:no|n|false|0|nein|falsch|non|faux|não|нет|否|いいえ)$/i;

/** A column such as "Completed" holds a date in an export, and a tick in a sheet that a person keeps. */
function isSet(cells: Cells, field: "completed" | "canceled"): boolean {
  const tick = cells.takeAs(field, (value) => (TICK.test(value) ? true : NO_TICK.test(value) ? false : undefined));
  const value = cells.peek(field) ?? "";
  return tick ?? (DATE.test(value) || statusOf(value) === (field === "completed" ? "done" : "closed"));
}

/**
 * A team names its statuses freely, so the tracker's fixed columns say more: Jira's status category, and Linear's
 * dates. A resolution tells work that was finished from work that was given up.
 */
export function takeStatus(cells: Cells, writer: Writer, unknown: UnknownStatuses): ImportedStatus {
  const word = cells.peek("status") ?? "";
  const named = writer === "chorus" && fold(word) === "closed" ? "closed" : statusOf(word);
  const category = cells.takeAs("category", statusOf);
  const resolution = statusOf(cells.peek("resolution") ?? "");
  const dated = isSet(cells, "canceled") ? "closed" : isSet(cells, "completed") ? "done" : undefined;
  const stated = category ?? (writer === "linear" ? (dated ?? named) : (named ?? dated)) ?? resolution;
  const status = named === "closed" || dated === "closed" ? "closed" : (stated ?? unknown.read(word));
  if (fold(word) === status) cells.take("status");
  return status === "done" && resolution === "closed" ? "closed" : status;
}
