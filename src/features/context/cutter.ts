import { clip } from "../../contract/text.ts";

/** Less of a text than this says nothing. */
const SHORTEST_TEXT = 10;
const SHORTEST_TITLE = 40;

/** Shortens what one part of a context shows, and remembers whether anything was lost. */
export class Cutter {
  hasCut = false;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Its opening, ending in "...", or null. */
  text(text: string | null, limit: number = this.#limit): string | null {
    if (text === null || text.length <= limit) return text;
    return this.#noting(text, limit < SHORTEST_TEXT ? null : clip(text, limit));
  }

  title(title: string): string {
    return this.#noting(title, clip(title, Math.max(this.#limit, SHORTEST_TITLE)));
  }

  /** For a commit or an address, of which a piece is useless. */
  wholeOrNone(text: string | null): string | null {
    return this.#noting(text, text !== null && text.length <= this.#limit ? text : null);
  }

  /** The first entries: more of them as there is room for more text in each. */
  entries<Entry>(entries: Entry[]): Entry[] {
    const shown = entries.slice(0, Math.floor(this.#limit / SHORTEST_TEXT));
    this.hasCut ||= shown.length < entries.length;
    return shown;
  }

  #noting<Shown extends string | null>(text: string | null, shown: Shown): Shown {
    this.hasCut ||= shown !== text;
    return shown;
  }
}
