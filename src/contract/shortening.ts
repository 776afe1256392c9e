import { isRecord } from "./collections.ts";
import type { Omission } from "./replies.ts";
import { codePointLength, isUuid } from "./text.ts";

/** Makes any MCP reply fit a number of bytes, and names a call for each piece that it leaves out. */

/** Field names and list positions, from the top of a reply down. */
export type Path = (string | number)[];

/** The text, list or record at `path` is shown up to `offset`, in code points, items or fields. */
export interface Cut {
  path: Path;
  offset: number;
}

/** A tool's reply: words, or plain JSON data. */
export type Reply = string | Record<string, unknown>;

/** What the JSON-RPC message and its framing as an event add to a reply's text. */
const ENVELOPE_BYTES = 400;
/** More digits than any count has, for reserving room before the count is known. */
const ANY_COUNT = 999_999_999;
const EMPTY_BYTES = 4;

/** A reply's JSON travels inside a JSON string, so what it escapes is escaped twice. */
function bytesSent(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(JSON.stringify(value))) - 2;
}

/** Whether the whole message that carries this text is within the limit. */
export function fitsWithin(text: string, limit: number): boolean {
  if (limit === Infinity) return true;
  return text.length <= limit && Buffer.byteLength(JSON.stringify(text)) + ENVELOPE_BYTES <= limit;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** A name, its colon and a comma. */
function labelBytes(key: string | number): number {
  return typeof key === "number" ? 1 : bytesSent(key) + 2;
}

function entriesOf(value: object): [string | number, unknown][] {
  return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

/** A record whose keys are uuids is a list in all but form. */
function hasNamedFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !Object.keys(value).some(isUuid);
}

/** Every `room` counts both the value and the omissions that its cuts add. */
class Shortener {
  readonly cuts: (Cut & Omission)[] = [];
  readonly #sizes = new Map<unknown, number>();

  constructor(
    private readonly limit: number,
    private readonly callFor: (cut: Cut) => string,
  ) {}

  shorten(value: unknown, path: Path, room: number): unknown {
    if (this.#size(value) <= room) return value;
    if (typeof value === "string") return this.#opening(value, path, room);
    if (hasNamedFields(value) && this.#least(value, path) <= room) return this.#everyField(value, path, room);
    return this.#firstEntries(value as object, path, room);
  }

  /** Exact up to the limit. Past it, only the fact matters. */
  #size(value: unknown): number {
    if (typeof value === "string" && value.length > this.limit) return value.length;
    if (typeof value !== "object" || value === null) return bytesSent(value);
    const size =
      this.#sizes.get(value) ?? 2 + sum(entriesOf(value).map(([key, entry]) => labelBytes(key) + this.#size(entry)));
    this.#sizes.set(value, size);
    return size;
  }

  #omission(cut: Cut, left: number, unit: string): Omission {
    return { what: `${left} more ${unit} of ${cut.path.join(".") || "this reply"}`, call: this.callFor(cut) };
  }

  #cut(cut: Cut, left: number, unit: string): void {
    this.cuts.push({ ...cut, ...this.#omission(cut, left, unit) });
  }

  /** What it takes to show nothing of a value, and name it. */
  #naming(path: Path): number {
    return EMPTY_BYTES + bytesSent(this.#omission({ path, offset: ANY_COUNT }, ANY_COUNT, "characters")) + 1;
  }

  /** The room in which a value keeps all its short fields, such as a uuid or a status. */
  #least(value: unknown, path: Path): number {
    const size = this.#size(value);
    const areCalls = path.join() === "omitted" && size <= this.limit / 4;
    if (areCalls || size <= this.#naming(path)) return size;
    if (!hasNamedFields(value)) return this.#naming(path);
    return 2 + sum(Object.entries(value).map(([key, field]) => labelBytes(key) + this.#least(field, [...path, key])));
  }

  /** Ends with a whole line, where that costs little. */
  #opening(text: string, path: Path, room: number): string {
    const bytes = room - this.#naming(path) + EMPTY_BYTES;
    // Half of a surrogate pair is dropped, since no client can take it.
    const upTo = (length: number): string =>
      text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
    let fits = 0;
    for (let tooLong = Math.min(text.length, bytes); tooLong - fits > 1; ) {
      const length = Math.floor((fits + tooLong) / 2);
      if (bytesSent(upTo(length)) <= bytes) fits = length;
      else tooLong = length;
    }
    const lineEnd = upTo(fits).lastIndexOf("\n") + 1;
    const shown = upTo(lineEnd > fits * 0.9 ? lineEnd : fits);
    this.#cut({ path, offset: codePointLength(shown) }, codePointLength(text.slice(shown.length)), "characters");
    return shown;
  }

  /** The long fields share the spare room evenly, and what one leaves goes to the longer ones. */
  #everyField(record: Record<string, unknown>, path: Path, room: number): Record<string, unknown> {
    const fields = Object.entries(record)
      .map(([key, value]) => ({ key, value, least: this.#least(value, [...path, key]) }))
      .sort((a, b) => this.#size(a.value) - a.least - (this.#size(b.value) - b.least));
    const shown = { ...record };
    let spare = room - this.#least(record, path);
    for (const [index, { key, value, least }] of fields.entries()) {
      const share = Math.floor(spare / (fields.length - index));
      const [part, used] = this.#measured(value, [...path, key], least + share);
      shown[key] = part;
      spare -= used - least;
    }
    return shown;
  }

  /** Whole entries from the first on. Only one that would fill most of a reply by itself is shown in part. */
  #firstEntries(value: object, path: Path, room: number): object {
    const entries = entriesOf(value);
    const shown: typeof entries = [];
    let left = room - this.#naming(path);
    for (const [key, entry] of entries) {
      left -= labelBytes(key);
      const [size, at] = [this.#size(entry), [...path, key]];
      if (size > left) {
        const isLong = size > (shown.length > 0 ? this.limit : this.limit / 2);
        const mustAdvance = shown.length === 0 && left > this.limit / 2;
        if (!isLong || !(mustAdvance || left >= this.#least(entry, at))) break;
      }
      const [part, used] = this.#measured(entry, at, left);
      shown.push([key, part]);
      left -= used;
    }
    const isList = Array.isArray(value);
    if (shown.length < entries.length)
      this.#cut({ path, offset: shown.length }, entries.length - shown.length, isList ? "items" : "fields");
    return isList ? shown.map(([, entry]) => entry) : Object.fromEntries(shown);
  }

  #measured(value: unknown, path: Path, room: number): [shown: unknown, used: number] {
    const before = this.cuts.length;
    const shown = this.shorten(value, path, room);
    const naming = this.cuts.slice(before).map(({ what, call }) => bytesSent({ what, call }) + 1);
    return [shown, this.#size(shown) + sum(naming)];
  }
}

/**
 * JSON keeps its shape: each text and list is whole, or an exact opening of the whole, and `omitted` gains an entry for
 * each cut. Words end with a line that says the same.
 */
export function shortenReply(
  reply: Reply,
  limit: number,
  callFor: (cut: Cut) => string,
): { shown: Reply; cuts: (Cut & Omission)[] } {
  const shortener = new Shortener(limit, callFor);
  const shown = shortener.shorten(reply, [], limit - ENVELOPE_BYTES - bytesSent({ omitted: [] }) - 2) as Reply;
  const { cuts } = shortener;
  const omitted = cuts.map(({ what, call }) => ({ what, call }));
  if (typeof shown === "string")
    return { shown: [shown, ...omitted.map(({ what, call }) => `[Omitted: ${what}. Call ${call}]`)].join("\n"), cuts };
  return { shown: { ...shown, omitted: [...omitted, ...(Array.isArray(shown.omitted) ? shown.omitted : [])] }, cuts };
}

export function textOf(reply: Reply): string {
  return typeof reply === "string" ? reply : JSON.stringify(reply);
}
