import { wordsOf } from "./values.ts";

/**
 * How surely a name announces a secret.
 * - `sure`: whatever it is set to is one, as with `password` or `apiKey`.
 * - `likely`: a parser has a `token` too, and a cache a `CACHE_KEY`.
 * - `possible`: only a generated value is one, as with `key` or `secretForTests`.
 */
export type Secrecy = "sure" | "likely" | "possible";

/** Each is tested on the name's words, in lower case and joined by spaces. */
const SURE = [
  /(?:pass ?(?:word|wd|phrase|code)|secret|(?:db|database|mysql|admin|root|user|smtp|mail|redis) ?(?:pass|pwd?))$/,
  /(?:api|access|secret|private|signing|encryption|master|license|account|auth) ?key$/,
  /(?:api|access|refresh|auth|bearer|session|private|bot) ?token$/,
];
const LIKELY = /token$|\b(?:pass|credentials?|auth)$|. pwd$/;
/** It says which of several, as in `DB_PASSWORD_PROD`. */
const STAGE = / (?:prod|production|live|staging|stage|dev|development|local|old|new|\d+)$/;
const POSSIBLE = /key|token|secret|password|credential|\b(?:sig|signature)$/;

/** Every secret's name holds one of these. Looking for them first is far cheaper than reading each name. */
export const NAME_HINT = /key|token|secret|pass|pw|credential|auth|sig/i;

export function secrecyOf(name: string): Secrecy | undefined {
  if (!NAME_HINT.test(name)) return undefined;
  const words = wordsOf(name).join(" ").toLowerCase().replace(STAGE, "");
  if (SURE.some((pattern) => pattern.test(words))) return "sure";
  if (/\bpub(?:lic)? ?key\b/.test(words)) return undefined;
  if (LIKELY.test(words) || name.endsWith("_KEY") || name === "Pwd") return "likely";
  return POSSIBLE.test(words) ? "possible" : undefined;
}
