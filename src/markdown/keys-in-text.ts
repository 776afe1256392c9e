import { RECORD_KEY_PATTERN, splitRecordKey } from "../contract/keys.ts";

/** Chinese and Japanese put no space around a key, so their characters do not make it part of a longer word. */
const WORD = String.raw`[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}\d_]+`;
/** Words with the signs that join them into one name: a branch, a path, a file or an address. */
const NAME = new RegExp(String.raw`\/?${WORD}(?:[-./\\@=]${WORD})*(?:-(?=\p{L}))?`, "gu");
const ONLY_KEYS = new RegExp(`^${RECORD_KEY_PATTERN}(?:/${RECORD_KEY_PATTERN})*$`);
const KEY = new RegExp(RECORD_KEY_PATTERN, "g");

export interface Piece {
  text: string;
  isKey: boolean;
}

/** If not, nobody needs to ask for the company's prefixes. */
export function mayHoldKey(text: string): boolean {
  return text.search(KEY) >= 0;
}

/** Cuts plain text around each key that stands by itself and has one of these prefixes. */
export function splitAtKeys(text: string, prefixes: ReadonlySet<string>): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const name of text.matchAll(NAME)) {
    if (!ONLY_KEYS.test(name[0])) continue;
    for (const { 0: key, index } of name[0].matchAll(KEY)) {
      if (!prefixes.has(splitRecordKey(key).prefix)) continue;
      const start = name.index + index;
      pieces.push({ text: text.slice(end, start), isKey: false }, { text: key, isKey: true });
      end = start + key.length;
    }
  }
  return [...pieces, { text: text.slice(end), isKey: false }].filter((piece) => piece.text !== "");
}
