import type { TurnEnd } from "../contract/host-protocol.ts";

/** Tells from a client's error what would mend it. Never give this the words of an agent or a tool. */

export interface Failure {
  /** The client's own. */
  words: string;
  /** Of the provider's answer, where the client names it apart from the words. */
  status?: number;
  /** When to try again, in milliseconds since 1970, where the client names it apart from the words. */
  retryAt?: number;
  /** Where the client names it apart from the words. */
  cause?: Cause;
}

/**
 * Waiting mends a `limit`. A fresh session mends an `overflow`, and may mend a `bad_request`. Only a person mends the
 * `account`. The `budget` is the one that the client was given. A run that was `cut_short` can go on in another turn.
 */
export type Cause = "limit" | "overflow" | "bad_request" | "account" | "budget" | "cut_short";

/** How one run of a client ended. A turn can have several. */
export interface RunEnd extends TurnEnd {
  /** Of a failure, where it is known. */
  cause?: Cause;
}

/** These patterns are also valid in Python, for Hermes's plugin. */
export const FAILURE_WORDS = {
  account:
    /credit balance|out of credits?|insufficient.(quota|credits?|balance|funds)|plan and billing|spend(ing)? cap|(invalid|incorrect).{0,3}api.key/i,
  overflow:
    /prompt is too long|context.(window|length|overflow)|request.too.large|exceeds the maximum number of tokens|too large to compact/i,
  limit:
    /(?<![\w:./-])(429|503|529)(?![\w/-]|[:.]\d)|rate.?limit|usage.limit|hit your .{0,30}limit|too.many.requests|overloaded|at capacity|high (demand|load)|capacity is unavailable|resource.exhausted/i,
  badRequest: /(?<![\w:./-])400(?![\w/-]|[:.]\d)|invalid_request_error|bad request|rejected the request schema/i,
  wait: /(?:retry|try again|resets?)[ -](?:after|in):? ((?:\d+(?:\.\d+)? ?(?:ms|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|[smhd])(?![a-z]),? ?(?:and )?)+|\d+(?!\w| [a-z]))/i,
  waitPart: /(\d+(?:\.\d+)?) ?(ms|mil|d|h|m|s|)/gi,
};

/** By the start of a unit's name. A bare number is seconds, as in the header. */
export const UNIT_SECONDS: Record<string, number> = { ms: 0.001, mil: 0.001, "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

export const LIMIT_STATUSES = [429, 503, 529];
export const ACCOUNT_STATUSES = [401, 402, 403];

/** Codex's form, in this machine's time zone. It has a date unless that is today's. */
const CLOCK_TIME = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;
/** The clock time leaves out the seconds. */
const MINUTE_MS = 60_000;

function retryAtOf({ words, retryAt }: Failure): number | undefined {
  if (retryAt) return retryAt;
  const wait = FAILURE_WORDS.wait.exec(words)?.[1];
  if (wait) {
    const seconds = [...wait.matchAll(FAILURE_WORDS.waitPart)].map(
      ([, count, unit = ""]) => Number(count) * (UNIT_SECONDS[unit.toLowerCase()] ?? 0),
    );
    return Date.now() + 1000 * seconds.reduce((sum, part) => sum + part, 0);
  }
  const [, day, year, time] = CLOCK_TIME.exec(words) ?? [];
  return time ? Date.parse(`${day ? day + year : new Date().toDateString()} ${time}`) + MINUTE_MS : undefined;
}

export function causeOf(failure: Failure): Cause | undefined {
  const { words, status = 0, cause } = failure;
  if (cause) return cause;
  if (ACCOUNT_STATUSES.includes(status)) return "account";
  // First, since a limit that ends by itself often comes with an offer to buy credit.
  if (retryAtOf(failure)) return "limit";
  if (FAILURE_WORDS.account.test(words)) return "account";
  if (FAILURE_WORDS.overflow.test(words)) return "overflow";
  if (LIMIT_STATUSES.includes(status) || FAILURE_WORDS.limit.test(words)) return "limit";
  return status === 400 || FAILURE_WORDS.badRequest.test(words) ? "bad_request" : undefined;
}

/** `title` is the client's. */
export function endOf(title: string, failure: Failure): RunEnd {
  const cause = causeOf(failure);
  if (cause === "cut_short") return { outcome: "crashed", error: `${title} stopped midway: ${failure.words}` };
  if (cause !== "limit") return { outcome: "failed", error: `${title} failed: ${failure.words}`, cause };
  const seconds = Math.ceil(((retryAtOf(failure) ?? 0) - Date.now()) / 1000);
  return {
    outcome: "limited",
    error: `${title}: ${failure.words}`,
    ...(seconds > 0 && { retryAfterSeconds: seconds }),
  };
}
