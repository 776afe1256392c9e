import type { ImportedStatus } from "../../contract/backlog.ts";
import type { Detail } from "../backlog.ts";
import type { Findings } from "../findings.ts";
import { fold, statusOf } from "../words.ts";
import type { Cells } from "./cells.ts";
import type { Writer } from "./columns.ts";

const DATE = /(?<![\d.,])(?:19|20)\d\d\b|\d[/.-]\w+[/.-]\d/;
const TICK = /^(?:yes|y|true|x|1|100 ?%|✓|✔\ufe0f?|✅|☑\ufe0f?|ja|wahr|oui|vrai|s[ií]m?|да|是|はい)$/i;
const NO_TICK = /^(?:no|n|false|0|nein|falsch|non|faux|não|нет|否|いいえ)$/i;
const DONE_TICKS = ["completed"] as const;
const CLOSED_TICKS = ["canceled", "archived"] as const;
const LINEAR_ENDS = ["done", "canceled", "duplicate"];

/** A column such as "Completed" holds a date in an export, and a tick in a sheet that a person keeps. */
function isSet(cells: Cells, field: "completed" | "canceled" | "archived"): boolean {
  const value = cells.peek(field) ?? "";
  if (NO_TICK.test(value)) cells.take(field);
  return TICK.test(value) || DATE.test(value) || statusOf(value) === (field === "completed" ? "done" : "closed");
}

/**
 * A team names its statuses freely, so the tracker's fixed columns say more: Jira's status category, and Linear's
 * dates. A resolution tells work that was finished from work that was given up.
 */
export function takeStatus(cells: Cells, writer: Writer, findings: Findings, details: Detail[]): ImportedStatus {
  const word = cells.take("status") ?? "";
  const named = writer === "chorus" && fold(word) === "closed" ? "closed" : statusOf(word);
  const category = cells.takeAs("category", statusOf);
  const resolution = statusOf(cells.peek("resolution") ?? "");
  const dated = isSet(cells, "canceled") ? "closed" : isSet(cells, "completed") ? "done" : undefined;

  // A team may count "Merged" or "Rejected" as under way. A plain "Done" without a date was typed into the sheet.
  const isUnderWay =
    category === "open" ||
    (writer === "linear" && !dated && cells.peek("started") && !LINEAR_ENDS.includes(fold(word)));
  let status = category ?? (writer === "linear" ? (dated ?? named) : (named ?? dated)) ?? resolution;
  if (isUnderWay) status = "open";
  else if (named === "closed" || dated === "closed" || (status === "done" && resolution === "closed"))
    status = "closed";
  if (isSet(cells, "archived") && (status ?? "open") === "open") {
    findings.count("archived_unfinished");
    status = "closed";
  }
  // A tick that the status contradicts stays a detail.
  for (const field of status === "done" ? DONE_TICKS : status === "closed" ? CLOSED_TICKS : [])
    if (TICK.test(cells.peek(field) ?? "")) cells.take(field);
  findings.status(word, details, status);
  return status ?? "open";
}
