import { diff3Merge } from "node-diff3";
import type { Result } from "../api/types.ts";

export type Document = Result<"getDocument">;

export interface Draft {
  title: string;
  content: string;
  /** The version that the person started from. */
  baseVersion: number;
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

function mergeLines(mine: string, base: string, theirs: string): string | undefined {
  const regions = diff3Merge(linesOf(mine), linesOf(base), linesOf(theirs));
  return regions.some(({ conflict }) => conflict) ? undefined : regions.flatMap(({ ok = [] }) => ok).join("\n");
}

/** The draft with the newer version's changes in it, or undefined where both changed the same lines. */
export function mergeDraft(draft: Draft, base: Document, newest: Document): Draft | undefined {
  const title = mergeLines(draft.title, base.title, newest.title);
  const content = mergeLines(draft.content, base.content, newest.content);
  return title === undefined || content === undefined ? undefined : { title, content, baseVersion: newest.version };
}
