import { queryOptions } from "@tanstack/react-query";
import { type ChangeData, type HunkData, type HunkTokens, markEdits, tokenize } from "react-diff-view";
import { fileNameOf } from "./paths.ts";

/** The highlighter that Markdown uses. It is larger than the viewer, so a diff shows before it has arrived. */
export const highlighterCode = queryOptions({
  queryKey: ["highlighterCode"],
  queryFn: async () => (await import("../shared/markdown/highlighted.tsx")).lowlight,
});

export type Highlighter = typeof import("../shared/markdown/highlighted.tsx").lowlight;

/** Such a line is minified code or data, on which a grammar can take seconds. */
const LONGEST_LINE = 2000;

/** A file's ending, or the whole of a name such as Makefile. The highlighter knows languages by these too. */
export function languageOf(path: string): string {
  return fileNameOf(path).split(".").at(-1)?.toLowerCase() ?? "";
}

/** Marking what differs between two unrelated lines would only speckle them. */
function areAlike(before: string, after: string): boolean {
  const [one, other] = [before.trim(), after.trim()];
  const shortest = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && one[start] === other[start]) start++;
  while (start + end < shortest && one.at(-1 - end) === other.at(-1 - end)) end++;
  return start + end >= Math.max(one.length, other.length) / 3;
}

/** Syntax colours, and the words that differ. In `hunk`, each removed line is followed by the one that replaces it. */
export function tokensOf(hunk: HunkData, language: string, highlighter: Highlighter | undefined): HunkTokens | null {
  if (hunk.changes.some(({ content }) => content.length > LONGEST_LINE)) return null;
  const pairs = hunk.changes.flatMap((change, index): ChangeData[] => {
    const next = hunk.changes[index + 1];
    const isEdit = change.type === "delete" && next?.type === "insert" && areAlike(change.content, next.content);
    return isEdit ? [change, next] : [];
  });
  const enhancers = [markEdits([{ ...hunk, changes: pairs }], { type: "line" })];
  if (!highlighter?.registered(language)) return tokenize([hunk], { enhancers });
  const refractor = { highlight: (text: string) => highlighter.highlight(language, text).children };
  return tokenize([hunk], { highlight: true, refractor, language, enhancers });
}
