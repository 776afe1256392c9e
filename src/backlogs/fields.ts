import type { BacklogComment, Detail } from "./backlog.ts";
import { isFields } from "./json.ts";

/** An object that has one of these, such as a label or a user, is known by it. */
const NAMES = ["login", "name", "title", "url"];

/** Any value as a person would write it. It is empty for one that says nothing, such as `false` or `[]`. */
export function plainText(value: unknown): string {
  if (value === null || value === undefined || value === false) return "";
  if (Array.isArray(value)) return value.map(plainText).filter(Boolean).join(", ");
  if (!isFields(value)) return value === true ? "yes" : String(value).replace(/\r\n?/g, "\n").trim();
  const named = Object.entries(value).map(([name, inner]) => [name, plainText(inner)]);
  return named.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join("; ");
}

export function nameIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(nameIn).filter(Boolean).join(", ");
  return plainText(isFields(value) ? (NAMES.map((name) => value[name]).find(Boolean) ?? value) : value);
}

/** `issue_type` and `issueType` are "Issue type". */
export function labelOf(name: string): string {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|[_-]+/g, " ")
    .trim()
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

const ISO_WITH_ZONE = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(?:Z|UTC|([+-]\d\d):?(\d\d))$/i;
/** As JavaScript prints a date, and so Linear's older exports. */
const WORDED_WITH_ZONE = /^\w{3} \w{3} \d\d \d{4} \d\d:\d\d:\d\d GMT[+-]\d{4}\b/;

/**
 * A time with a zone, in UTC. Without a zone it could be any hour of a day. Programs write the years 1 and 9999 for
 * "never".
 */
export function instantOf(text: string): string | undefined {
  const [, day, clock, hours = "+00", minutes = "00"] = ISO_WITH_ZONE.exec(text) ?? [];
  if (!day && !WORDED_WITH_ZONE.test(text)) return undefined;
  const time = new Date(day ? `${day}T${clock}${hours}:${minutes}` : text);
  return time.getTime() >= 0 && time.getUTCFullYear() < 9999 ? time.toISOString() : undefined;
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/[ _-]/g, "");
}

/**
 * Hands out a record's fields, each once, and knows which are left, so that a field which no reader has heard of is
 * still kept. Names are compared without their letter case and underscores, and are asked for in that form.
 */
export class UnreadFields {
  readonly #fields = new Map<string, [name: string, value: unknown]>();

  constructor(record: unknown) {
    for (const [name, value] of Object.entries(isFields(record) ? record : {}))
      this.#fields.set(this.#fields.has(keyOf(name)) ? ` ${name}` : keyOf(name), [name, value]);
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.#fields.has(key));
  }

  /** It stays unread. */
  peek(key: string): unknown {
    return this.#fields.get(key)?.[1];
  }

  take(key: string): unknown {
    const value = this.peek(key);
    this.#fields.delete(key);
    return value;
  }

  text(key: string): string {
    return plainText(this.take(key));
  }

  /** A lone value counts as a list of one. */
  list(key: string): unknown[] {
    return [this.take(key)].flat().filter((value) => value !== undefined && value !== null && value !== "");
  }

  /** One that is no exact time stays unread. */
  instant(key: string): string | undefined {
    const instant = instantOf(plainText(this.peek(key)));
    if (instant) this.take(key);
    return instant;
  }

  /** All that is unread, but for the `noise`. */
  details(noise: readonly string[] = []): Detail[] {
    const details: Detail[] = [];
    for (const [key, [name, value]] of this.#fields) {
      const text = noise.includes(key) ? "" : plainText(value);
      if (text) details.push([labelOf(name), text]);
    }
    return details;
  }
}

/** A date that is no exact time ends the text. */
export function commentOf(record: unknown): BacklogComment {
  if (!isFields(record)) return { text: plainText(record) };
  const fields = new UnreadFields(record);
  const createdAt = fields.instant("createdat");
  const date = fields.text("createdat");
  const text = fields.text("text") || fields.text("body");
  return { author: nameIn(fields.take("author")) || undefined, createdAt, text: date ? `${text}\n\n(${date})` : text };
}
