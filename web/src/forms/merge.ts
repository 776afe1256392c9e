import { diff3Merge } from "node-diff3";
import { isSameValue } from "../../../src/contract/same-value.ts";

export interface Versions<Value = unknown> {
  before: Value;
  mine: Value;
  theirs: Value;
}

export interface Merged {
  value: unknown;
  /** The value holds both versions of a passage, between marks. */
  isOverlapping?: boolean;
}

/** Past this many clauses in a passage that both changed, comparing them would freeze the page. */
const MOST_CLAUSES = 4000;

/**
 * Splits a text into clauses and the marks between them. Two changes within one clause are never joined: "1.5" changed
 * to "2.5" and to "1.8" would give "2.8", which nobody wrote.
 */
const CLAUSE_END = /([.,;:!?](?=\s|$)|[。，、；：！？\n])/;

function startsWith(whole: string[], start: string[]): boolean {
  return start.every((piece, index) => piece === whole[index]);
}

function clausesOf(text: string): string[] {
  return text.split(CLAUSE_END).filter(Boolean);
}

/** Theirs goes first, since it was there first. If one only carries the other on, as after a lost answer, it stands alone. */
function joinAdditions(mine: string[], theirs: string[], separator: string): string[] {
  const [own, other] = [mine, theirs].map((pieces) => clausesOf(pieces.join(separator))) as [string[], string[]];
  if (startsWith(own, other)) return mine;
  return startsWith(other, own) ? theirs : [...theirs, ...mine];
}

/** What both added at one place is no overlap. `separator` is what stands between the pieces. */
function mergePieces(
  { before, mine, theirs }: Versions<string[]>,
  separator: string,
): (string[] | Versions<string[]>)[] {
  return diff3Merge(mine, before, theirs).map(({ ok = [], conflict }) => {
    if (!conflict) return ok;
    const { o, a, b } = conflict;
    return o.length === 0 ? joinAdditions(a, b, separator) : { before: o, mine: a, theirs: b };
  });
}

function each<From, To>({ before, mine, theirs }: Versions<From>, change: (value: From) => To): Versions<To> {
  return { before: change(before), mine: change(mine), theirs: change(theirs) };
}

function mergeClauses(texts: Versions<string>): string | undefined {
  const clauses = each(texts, clausesOf);
  if (Object.values(clauses).some(({ length }) => length > MOST_CLAUSES)) return undefined;
  const pieces = mergePieces(clauses, "");
  return pieces.every(Array.isArray) ? pieces.flat().join("") : undefined;
}

/** Line by line, and clause by clause where both changed the same lines. What still overlaps is kept twice. */
export function mergeText(texts: Versions<string>, labels: Record<"mine" | "theirs", string>): Merged {
  let isOverlapping = false;
  const lines = mergePieces(
    each(texts, (text) => (text === "" ? [] : text.split(/\r?\n/))),
    "\n",
  ).flatMap((piece) => {
    if (Array.isArray(piece)) return piece;
    const merged =
      piece.mine.length * piece.theirs.length > 0 ? mergeClauses(each(piece, (part) => part.join("\n"))) : undefined;
    if (merged !== undefined) return merged.split("\n");
    isOverlapping = true;
    return [`<<<<<<< ${labels.mine}`, ...piece.mine, "=======", ...piece.theirs, `>>>>>>> ${labels.theirs}`];
  });
  return { value: lines.join(texts.theirs.includes("\r\n") ? "\r\n" : "\n"), isOverlapping };
}

export function missingFrom<Item>(list: Item[], items: Item[]): Item[] {
  return items.filter((item) => !list.some((other) => isSameValue(item, other)));
}

/** The person's list without what the other removed, and with what the other added, as near to its place as can be. */
export function mergeList({ before, mine, theirs }: Versions<unknown[]>): Merged {
  const [removed, added] = [missingFrom(theirs, before), missingFrom([...before, ...mine], theirs)];
  const value = missingFrom(removed, mine);
  for (const item of added) {
    const followers = missingFrom(missingFrom(before, theirs), theirs.slice(theirs.indexOf(item) + 1));
    const place = value.findIndex((kept) => followers.some((follower) => isSameValue(kept, follower)));
    value.splice(place < 0 ? value.length : place, 0, item);
  }
  return { value };
}
