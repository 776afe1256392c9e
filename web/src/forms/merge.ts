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

/** Past this many words in a passage that both changed, comparing word by word would freeze the page. */
const MOST_WORDS = 4000;

/** A word with the space before it. Chinese and Japanese have no spaces, so each character stands alone. */
const WORD =
  /\s*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}_])+|\S)|\s+/gu;

/** What both added at one place is no overlap: theirs goes first, since it was there first. */
function mergePieces({ before, mine, theirs }: Versions<string[]>): (string[] | Versions<string[]>)[] {
  return diff3Merge(mine, before, theirs).map(({ ok = [], conflict }) => {
    if (!conflict) return ok;
    const { o, a, b } = conflict;
    return o.length === 0 ? [...b, ...a] : { before: o, mine: a, theirs: b };
  });
}

function each<From, To>({ before, mine, theirs }: Versions<From>, change: (value: From) => To): Versions<To> {
  return { before: change(before), mine: change(mine), theirs: change(theirs) };
}

function mergeWords(texts: Versions<string>): string | undefined {
  const words = each(texts, (text): string[] => text.match(WORD) ?? []);
  if (Object.values(words).some(({ length }) => length > MOST_WORDS)) return undefined;
  const pieces = mergePieces(words);
  return pieces.every(Array.isArray) ? pieces.flat().join("") : undefined;
}

/** Line by line, and word by word where both changed the same lines. What still overlaps is kept twice. */
export function mergeText(texts: Versions<string>, labels: Record<"mine" | "theirs", string>): Merged {
  let isOverlapping = false;
  const lines = mergePieces(each(texts, (text) => (text === "" ? [] : text.split(/\r?\n/)))).flatMap((piece) => {
    if (Array.isArray(piece)) return piece;
    const merged =
      piece.mine.length * piece.theirs.length > 0 ? mergeWords(each(piece, (part) => part.join("\n"))) : undefined;
    if (merged !== undefined) return merged.split("\n");
    isOverlapping = true;
    return [`<<<<<<< ${labels.mine}`, ...piece.mine, "=======", ...piece.theirs, `>>>>>>> ${labels.theirs}`];
  });
  return { value: lines.join(texts.theirs.includes("\r\n") ? "\r\n" : "\n"), isOverlapping };
}

export function missingFrom<Item>(list: Item[], items: Item[]): Item[] {
  return items.filter((item) => !list.some((other) => isSameValue(item, other)));
}

/** The person's list without what the other removed, and then what the other added. */
export function mergeList({ before, mine, theirs }: Versions<unknown[]>): Merged {
  const [removed, added] = [missingFrom(theirs, before), missingFrom([...before, ...mine], theirs)];
  return { value: [...missingFrom(removed, mine), ...added] };
}
