import { LIMITS } from "../contract/api.ts";
import {
  BACKLOG_KIND_NAMES,
  type BacklogKind,
  HIGHEST_KEPT_NUMBER,
  type ImportedComment,
  type ImportedTask,
} from "../contract/backlog.ts";
import { clip, codeSpan, isBlank, isWebUrl, plainInMarkdown, storable } from "../contract/text.ts";
import type { BacklogCriterion, BacklogItem, Detail } from "./backlog.ts";
import { nameOf } from "./plan-links.ts";
import { type Remark, remark } from "./remarks.ts";

/** Fits an item into a task's limits. What does not fit moves to the description, and from there to comments. */

/** Every task has a required criterion, by which its reviewer judges it. */
const STANDING_CRITERION = "What the title and the description ask for is done.";

/** Keeps one task within one request, whatever its letters. */
const CRITERIA_TEXT = 4 * LIMITS.text;

export interface FittedTask {
  task: Omit<ImportedTask, "source">;
  comments: Omit<ImportedComment, "targetUuid">[];
  hasOwnCriteria: boolean;
  remarks: Remark[];
}

/** Unlike a terminal's `oneLine`, it keeps the spaces within a line, so that a title stays as it was written. */
export function unbroken(text: string): string {
  return storable(text)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}

/** In pieces that each fit a text's limit, cut at the end of a line where there is one. */
function inPieces(text: string): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > LIMITS.text) {
    const most = rest.slice(0, LIMITS.text).replace(/[\uD800-\uDBFF]$/, "");
    const piece = most.slice(0, most.lastIndexOf("\n") + 1) || most;
    pieces.push(piece);
    rest = rest.slice(piece.length);
  }
  return [...pieces, rest];
}

function fitCriteria(given: readonly BacklogCriterion[]): { kept: BacklogCriterion[]; rest: BacklogCriterion[] } {
  const criteria = given.filter(({ description }) => !isBlank(description));
  let length = 0;
  const firstOver = criteria.findIndex(({ description, check = "" }, index) => {
    length += description.length;
    const isLast = index === criteria.length - 1 && criteria.some(({ required }) => required !== false);
    const room = isLast ? LIMITS.criteria : LIMITS.criteria - 1;
    return index >= room || length > CRITERIA_TEXT || description.length > LIMITS.text || check.length > LIMITS.check;
  });
  return firstOver < 0
    ? { kept: criteria, rest: [] }
    : { kept: criteria.slice(0, firstOver), rest: criteria.slice(firstOver) };
}

function lineOf([name, value]: Detail, written = plainInMarkdown): string {
  return `- ${plainInMarkdown(unbroken(name))}: ${written(value.trim())}`.replace(/\s*\n\s*/g, "\n  ");
}

/** The source's ids are code, or one that looks like a key would link to whichever task has that key here. */
function appendixOf(kind: BacklogKind, id: string, details: readonly Detail[], links: readonly Detail[]): string {
  const lines = [...links.map((link) => lineOf(link, codeSpan)), ...details.map((detail) => lineOf(detail))];
  return lines.length > 0 ? `**From ${BACKLOG_KIND_NAMES[kind]}, ${codeSpan(id)}**\n\n${lines.join("\n")}` : "";
}

/** `title` is the item's own, before it was cut to fit. */
export function fitTask(
  kind: BacklogKind,
  item: BacklogItem,
  title: string,
  linkDetails: readonly Detail[],
): FittedTask {
  const remarks: Remark[] = [];
  const details = [...item.details];
  const note = (id: Remark["id"], ...more: Detail[]): void => {
    remarks.push(remark(id, { item: nameOf(item) }));
    details.push(...more);
  };

  if (isBlank(title)) note("no_title");
  else if (![title, unbroken(title)].includes(item.title)) note("long_title", ["Full title", title]);

  const { kept, rest } = fitCriteria(item.criteria);
  const texts = rest.map(({ description, check }) => (check ? `${description} (${check})` : description));
  if (rest.length > 0) note("many_criteria", ...texts.map((text): Detail => ["Further criterion", text]));
  const ticked = kept.flatMap(({ ticked }, index) => (ticked ? index + 1 : []));
  if (ticked.length > 0) details.push(["Criteria that were ticked", ticked.join(", ")]);
  const criteria = kept.map(({ description, required = true, check }) => ({ description, required, check }));
  const hasOwnCriteria = criteria.some(({ required }) => required);
  if (!hasOwnCriteria) criteria.push({ description: STANDING_CRITERION, required: true, check: undefined });

  const url = item.url && isWebUrl(item.url) && item.url.length <= LIMITS.url ? item.url : undefined;
  if (item.url && !url) details.push(["Address", item.url]);

  const appendix = appendixOf(kind, item.exported?.key ?? item.id, details, linkDetails);
  const [description, ...overflow] = inPieces(
    [item.description, appendix].filter((text) => !isBlank(text)).join("\n\n---\n\n"),
  );
  if (overflow.length > 0) note("long_description");

  const comments = [
    ...overflow.map((text) => ({ text, author: undefined, createdAt: undefined })),
    ...item.comments,
  ].flatMap(({ author, createdAt, text }) =>
    inPieces(text)
      .filter((content) => !isBlank(content))
      .map((content) => ({ author: clip(unbroken(author ?? ""), LIMITS.title) || undefined, createdAt, content })),
  );
  const { number = 0, status, priority, storyPoints, createdAt } = item;
  return {
    task: {
      number: Number.isInteger(number) && number >= 1 && number <= HIGHEST_KEPT_NUMBER ? number : undefined,
      title: item.title,
      description: description || undefined,
      status,
      priority,
      storyPoints,
      criteria,
      url,
      createdAt,
    },
    comments,
    hasOwnCriteria,
    remarks,
  };
}
