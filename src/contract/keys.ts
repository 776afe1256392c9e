/**
 * How people name records: a project by its prefix (`SHOP`), and a task or an idea by its key (`SHOP-42`). The code
 * says "record key" wherever an API key could be meant.
 */

export const PREFIX_LENGTH = { min: 2, max: 10 } as const;

/** Sources for regular expressions. They match the stored form, which is in upper case. */
const PREFIX_PATTERN = `[A-Z][A-Z0-9]{${PREFIX_LENGTH.min - 1},${PREFIX_LENGTH.max - 1}}`;
export const RECORD_KEY_PATTERN = `${PREFIX_PATTERN}-[1-9][0-9]{0,8}`;

/** The kinds of record that have a key. They share their project's numbers. */
export const KEYED_TYPES = ["idea", "task"] as const;
export type KeyedType = (typeof KEYED_TYPES)[number];

/** The reply to `GET /api/prefixes`. `projectUuid` is null for a project that has been deleted. */
export interface Prefixes {
  prefixes: { prefix: string; projectUuid: string | null }[];
}

function parser(pattern: string): (text: string) => string | undefined {
  const whole = new RegExp(`^${pattern}$`, "i");
  return (text) => whole.exec(text.trim())?.[0].toUpperCase();
}

/** The stored form of a prefix that is written in any letter case, or undefined for other text. */
export const parsePrefix = parser(PREFIX_PATTERN);

/** The stored form of a key that is written in any letter case, or undefined for other text. */
export const parseRecordKey = parser(RECORD_KEY_PATTERN);

export function parseKeyOrPrefix(text: string): string | undefined {
  return parseRecordKey(text) ?? parsePrefix(text);
}

export function recordKey(prefix: string, number: number): string {
  return `${prefix}-${number}`;
}

export function splitRecordKey(key: string): { prefix: string; number: number } {
  const [prefix = "", number] = key.split("-");
  return { prefix, number: Number(number) };
}

/** `SHOP-42: Refunds`, as in a commit's subject. What has no key keeps its title. */
export function keyedTitle({ key, title }: { key?: string | null; title: string }): string {
  return key ? `${key}: ${title}` : title;
}
