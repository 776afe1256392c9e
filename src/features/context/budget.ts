export interface Omission {
  what: string;
  /** The call that reads it. */
  call: string;
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The longest opening of `text`, marked as cut, whose JSON takes at most `bytes` between its quotes. */
export function clipToBytes(text: string, bytes: number): string {
  const fits = (candidate: string): boolean => candidate.length <= bytes && jsonBytes(candidate) - 2 <= bytes;
  if (fits(text)) return text;
  const cutAt = (length: number): string => `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "")}...`;
  let [low, high] = [0, Math.min(text.length, bytes)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(cutAt(middle))) low = middle;
    else high = middle - 1;
  }
  return low === 0 ? "" : cutAt(low);
}

/**
 * Fills a JSON value without passing a size. Everything starts out listed in `omitted`, and leaves that list
 * once it is in whole, so the list that remains is always paid for.
 */
export class Budget {
  readonly #value: { omitted: Omission[] };
  readonly #maxBytes: number;

  constructor(value: { omitted: Omission[] }, maxBytes: number) {
    this.#value = value;
    this.#maxBytes = maxBytes;
  }

  get room(): number {
    return this.#maxBytes - jsonBytes(this.#value);
  }

  /** Sets `holder[key]` to as much of `text` as fits, `cap` bytes at most. Returns whether that is all of it. */
  put<Key extends string>(
    holder: { [K in Key]?: string | null },
    key: Key,
    text: string | null,
    cap = Infinity,
  ): boolean {
    if (text === null) return true;
    const before = holder[key];
    holder[key] = "";
    const fitted = clipToBytes(text, Math.min(cap, this.room));
    holder[key] = fitted || (text ? before : "");
    if (this.room < 0) holder[key] = before;
    return holder[key] === text;
  }

  /** Appends `item` if it fits, and returns whether it did. */
  add<Item>(list: Item[], item: Item): boolean {
    list.push(item);
    if (this.room >= 0) return true;
    list.pop();
    return false;
  }

  /** Runs `fill` for a listed omission, and strikes it off if `fill` reports that all of it went in. */
  settle(omission: Omission | undefined, fill: () => boolean): void {
    if (fill()) this.#value.omitted = this.#value.omitted.filter((listed) => listed !== omission);
  }
}
