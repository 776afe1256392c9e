import { firstHit, type Term } from "../../contract/search-words.ts";

const LENGTH = 100;
const LEAD = 30;

/** About 100 characters around the first hit, on one line. `continues` says that text precedes this chunk. */
export function snippetOf(chunk: string, terms: Term[], continues: boolean): string {
  const text = chunk.replace(/\s+/g, " ").trim();
  const hit = firstHit(text, terms);
  const [before, from] = [Array.from(text.slice(0, hit)), Array.from(text.slice(hit))];
  const lead = before.slice(-Math.max(LEAD, LENGTH - from.length));
  const rest = from.slice(0, LENGTH - lead.length);
  const ellipsis = (isCut: boolean): string => (isCut ? "..." : "");
  return (
    ellipsis(continues || lead.length < before.length) +
    [...lead, ...rest].join("") +
    ellipsis(rest.length < from.length)
  );
}
