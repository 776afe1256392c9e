/**
 * How text and queries become lexemes. PostgreSQL's own parser neither segments Chinese nor splits identifiers,
 * so we write each tsvector and tsquery out. A lexeme holds only letters, digits and marks, and needs no escaping.
 */

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}ーｰﾞﾟ\\u3099\\u309A";
const TOKEN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
/** Where the next part of `parseHTTPHeader` starts. */
const PART_START = /(?<=[\p{Ll}\p{N}])\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll})/gu;
const MAX_PARTS = 8;
/** Longer words, and longer runs in a query, match by their first this many characters. */
export const LONGEST_TERM = 48;

/** Letters that are not a base letter plus an accent, but are typed as one. */
const PLAIN_LETTER: Record<string, string> = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ς: "σ" };

function fold(token: string): string {
  const bare = token
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{N}\p{M}]/gu, "");
  return bare.replace(/[ßøłđıæœς]/g, (letter) => PLAIN_LETTER[letter] ?? letter).normalize("NFC");
}

interface Token {
  /** Folded. */
  text: string;
  /** Whether it is a run of Chinese or Japanese, which matches anywhere inside. A word matches at its start. */
  unspaced: boolean;
  /** Its offset in the source. */
  at: number;
}

function opening(word: string): string {
  return word.length <= LONGEST_TERM
    ? word
    : Array.from(word.slice(0, 2 * LONGEST_TERM))
        .slice(0, LONGEST_TERM)
        .join("");
}

/** With `parts`, an identifier also yields its tail from each part on: `getUserId`, `UserId`, `Id`. */
function* tokensOf(source: string, parts: boolean): Generator<Token> {
  for (const { 0: token, 1: run, index } of source.matchAll(TOKEN)) {
    const starts = parts && !run ? [...token.matchAll(PART_START)].slice(0, MAX_PARTS).map((part) => part.index) : [];
    for (const start of [0, ...starts]) {
      const text = fold(token.slice(start));
      if (text) yield { text: run ? text : opening(text), unspaced: run !== undefined, at: index + start };
    }
  }
}

function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  return characters.slice(1).map((second, at) => characters[at] + second);
}

/** A run is stored as its characters and its pairs. The pairs have positions, so a longer run matches as a phrase. */
export function toVector(source: string): string {
  const lexemes = new Set<string>();
  let position = 0;
  for (const { text, unspaced } of tokensOf(source, true)) {
    for (const lexeme of unspaced ? text : [text]) lexemes.add(`'${lexeme}'`);
    if (!unspaced) continue;
    for (const pair of pairsOf(text)) lexemes.add(`'${pair}':${++position}`);
    position++;
  }
  return [...lexemes].join(" ");
}

export interface Term extends Omit<Token, "at"> {
  tsquery: string;
}

/** The words of a query. All else in it, operators included, only separates them. */
export function termsOf(query: string): Term[] {
  const tokens = new Map([...tokensOf(query, false)].map(({ text, unspaced }) => [opening(text), unspaced]));
  return [...tokens].map(([text, unspaced]) => {
    const phrase = pairsOf(text)
      .map((pair) => `'${pair}'`)
      .join(" <-> ");
    return { text, unspaced, tsquery: unspaced ? `(${phrase || `'${text}'`})` : `'${text}':*` };
  });
}

/** The offset in `source` at which the first of these terms matches, or 0 if none does. */
export function firstHit(source: string, terms: Term[]): number {
  for (const token of tokensOf(source, true)) {
    const offsets = terms
      .map(({ text }) => token.text.indexOf(text))
      .filter((at) => (token.unspaced ? at >= 0 : at === 0));
    if (offsets.length > 0) return token.at + Math.min(...offsets);
  }
  return 0;
}
