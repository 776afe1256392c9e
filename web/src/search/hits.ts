import { firstHit, type Term, termsOf } from "../../../src/contract/search-words.ts";

interface Piece {
  text: string;
  isHit: boolean;
  /** Its offset in the whole. */
  at: number;
}

/** How much of `text` spells the term, which is folded and so may be longer or shorter than its source. */
function lengthOfHit(text: string, term: Term): number {
  let spelled = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    spelled += segment;
    if (termsOf(spelled)[0]?.text.startsWith(term.text)) return spelled.length;
  }
  return 0;
}

function* hitsOf(text: string, term: Term): Generator<[start: number, end: number]> {
  for (let from = 0; ; ) {
    // The space tells a hit at the very start from none.
    const offset = firstHit(` ${text.slice(from)}`, [term]) - 1;
    if (offset < 0) return;
    const start = from + offset;
    const end = start + lengthOfHit(text.slice(start), term);
    if (end === start) return;
    yield [start, end];
    from = end;
  }
}

/** Cuts a title or snippet where the query's words match it, by the server's own rules. */
export function splitAtHits(text: string, query: string): Piece[] {
  const isHitAt = new Array<boolean>(text.length).fill(false);
  for (const term of termsOf(query)) for (const [start, end] of hitsOf(text, term)) isHitAt.fill(true, start, end);
  const starts = [...isHitAt.keys()].filter((at) => isHitAt[at] !== isHitAt[at - 1]);
  return starts.map((at, index) => ({ text: text.slice(at, starts[index + 1]), isHit: isHitAt[at] === true, at }));
}
