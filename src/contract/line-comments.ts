import { clip, codeSpan, fenced } from "./text.ts";

/** A reviewer's comment on one line of a diff, or on several. */
export interface LineComment {
  path: string;
  /** `old` is for removed lines, which are numbered as in the file before the change. */
  side: "old" | "new";
  /** Missing where the diff does not number its lines. */
  line?: number;
  endLine?: number;
  /** The lines themselves, by which the worker finds the place after its number has changed. */
  quote?: string;
  /** The version that the numbers refer to, such as "round 1", where that is not the one being decided. */
  writtenOn?: string;
  text: string;
}

export const MAX_LINE_COMMENTS = 200;
export const QUOTE_LENGTH = 400;

/** As compilers and editors write it: `src/tax.ts:12-14`. */
export function placeOf({ path, line, endLine }: Pick<LineComment, "path" | "line" | "endLine">): string {
  if (line === undefined) return path;
  return `${path}:${line}${endLine && endLine !== line ? `-${endLine}` : ""}`;
}

function describe(comment: LineComment): string {
  const { side, quote, writtenOn, text } = comment;
  const remarks = [side === "old" && "removed lines, as numbered before the change", writtenOn && `as of ${writtenOn}`];
  const remark = remarks.filter(Boolean).join("; ");
  // A path may hold a line break, which would end the code span.
  const place = codeSpan(placeOf(comment).replace(/[\r\n]/g, (end) => JSON.stringify(end).slice(1, -1)));
  const parts = [
    remark ? `${place} (${remark})` : place,
    quote?.trim() && fenced(clip(quote, QUOTE_LENGTH)),
    text.trim(),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** A review as one text in Markdown, which is what people and workers are shown: the notes, then each line comment. */
export function withLineComments(notes: string, comments: LineComment[] = []): string {
  return [notes, ...comments.map(describe)].filter((part) => part.trim()).join("\n\n");
}
