import { z } from "zod";
import { LIMITS } from "../contract/api.ts";
import { type LineComment, MAX_LINE_COMMENTS, withLineComments } from "../contract/line-comments.ts";
import { codePointLength } from "../contract/text.ts";
import { invalid } from "./errors.ts";
import { longText, nonBlank, note, positiveInteger, textUpTo } from "./fields.ts";

const lineComment = z.object({
  path: nonBlank(textUpTo(4096)),
  side: z.enum(["old", "new"]).default("new").describe("old for removed lines, numbered as before the change."),
  line: positiveInteger.optional(),
  endLine: positiveInteger.optional().describe("The last line of a range."),
  quote: longText.optional().describe("The lines themselves. Their start is kept."),
  writtenOn: textUpTo(80).optional().describe('The version that the numbers refer to, if an earlier one: "round 1".'),
  text: note,
});

export const lineComments = z
  .array(lineComment)
  .max(MAX_LINE_COMMENTS)
  .optional()
  .describe("Comments on lines of the diff. Each is added to the notes, with its file and line.");

/** The notes and the comments as one text, which is refused if a comment or a task could not hold all of it. */
export function reviewText(notes: string, comments: LineComment[] | undefined, limit: number = LIMITS.text): string {
  const text = withLineComments(notes, comments);
  if (codePointLength(text) <= limit) return text;
  throw invalid(
    { id: "review_too_long", limit },
    `The notes and line comments come to more than ${limit.toLocaleString("en")} characters. Shorten them.`,
  );
}
