import { isPlainWords, isStandIn, looksGenerated, type Span, spanOf } from "./values.ts";

/** Secrets that are known by their own form, or by their place in a URL, a header or a command. */

interface Shape {
  /** Its group `value` is the secret. */
  pattern: RegExp;
  holdsIf(value: string): boolean;
}

const always = (): boolean => true;
const isGenerated = (value: string): boolean => looksGenerated(value, 16);
const isGiven = (value: string): boolean => !isStandIn(value);
const isCredential = (value: string): boolean => isGiven(value) && !isPlainWords(value);

const SHAPES: Shape[] = [
  // Chorus's keys, cookies and invitations. The first takes a whole key even if it should read as words.
  { pattern: /(?<![a-z])cho_(?<value>[\w-]{43,})/dg, holdsIf: always },
  { pattern: /cho_(?<value>[\w-]{16,})/dg, holdsIf: isGenerated },
  { pattern: /chorus-(?:session|admin|sso)[\\"'=:\s]{1,12}(?<value>[\w%-]{16,})/dg, holdsIf: isCredential },
  { pattern: /\/login\/invitation#(?<value>[\w-]{43,})/dg, holdsIf: always },

  // Other services' tokens.
  {
    pattern:
      /\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|gsk_|xai-|dop_v1_|dckr_pat_|shpat_|lin_api_|hvs\.|ya29\.|GOCSPX-|AIza|AGE-SECRET-KEY-)(?<value>[\w-]{20,})/dg,
    holdsIf: (value) => isGenerated(value) || (value.length >= 32 && /[a-z][A-Z]/.test(value)),
  },
  { pattern: /\b(?:AKIA|ASIA)(?<value>[A-Z\d]{16})\b/dg, holdsIf: always },
  { pattern: /\bSG\.(?<value>[\w-]{22}\.[\w-]{20,})/dg, holdsIf: isGenerated },
  { pattern: /(?<![\w-])eyJ(?<value>[\w-]{10,}\.[\w-]{10,}(?:\.[\w-]+)?)/dg, holdsIf: isGenerated },
  {
    pattern: /(?:hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)(?<value>[\w/-]{20,})/dg,
    holdsIf: isGenerated,
  },

  // Headers.
  { pattern: /\bBearer (?<value>[\w.~+/-]{12,}=*)/dgi, holdsIf: isCredential },
  {
    pattern: /authorization[\\"'\]]{0,8} ?[:=,][\\"'` ]{0,8}[a-z]{3,10} (?<value>[\w.~+/-]{6,}=*)/dgi,
    holdsIf: (value) => isCredential(value) || looksGenerated(value, 8),
  },
  { pattern: /authorization[\\"'\]]{0,8} ?[:=,][\\"'` ]{0,8}(?<value>[\w~+/-]{16,}=*)/dgi, holdsIf: isGenerated },

  // A password in a URL, and a token in the place of the user's name.
  { pattern: /:\/\/[^\s:/"'[]*:(?<value>[^\s/"'`]+)@/dg, holdsIf: isGiven },
  { pattern: /:\/\/(?<value>[\w-]{20,})(?::[\w-]*)?@/dg, holdsIf: isGenerated },

  // Commands that take a password after a flag of one letter.
  {
    pattern: /\s(?:-u ?|--user[ =])[\\"']{0,4}[\w.@-]+:(?<value>[^\s\\"'`]{4,})/dg,
    holdsIf: (value) => isGiven(value) && !/^(?:\d+$|\/\/)/.test(value),
  },
  {
    pattern:
      /\b(?:(?:mysql|mariadb)\w{0,5}(?: [^\s;&|]+){0,8}? -p|(?:sshpass|docker login)(?: [^\s;&|]+){0,8}? -p ?|redis-cli(?: [^\s;&|]+){0,8}? -a )[\\"']{0,4}(?<value>[^\s\\"'`]{4,})/dg,
    holdsIf: isGiven,
  },

  // A full line of a private key, for a text that holds only a piece of it. What is plainly public is passed over.
  {
    pattern:
      /-BEGIN (?:CERTIFICATE|PUBLIC KEY)-+[^-]*|(?<!\S)[+-]?(?<value>[A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})(?= *$)/dgm,
    holdsIf: isEncoded,
  },
];

/** Base64 of random bytes, which a hexadecimal hash is not. */
function isEncoded(value: string): boolean {
  return /[g-z]/.test(value) && /[A-Z]/.test(value) && isGenerated(value);
}

/** A shape that is looked for only within the `value` of another pattern. */
const NESTED: (Shape & { within: RegExp })[] = [
  {
    within: /\bcookie[\\"'\]]{0,8} ?[:=, ][\\"'`[ ]{0,8}(?<value>[\w.-]+=[^\r\n"'`\\]*)/dgi,
    pattern: /(?:^|; ?)(?!path=|domain=|expires=|max-age=|samesite=)[\w.-]+=(?<value>[^\s;]{6,})/dgi,
    holdsIf: (value) => isCredential(value) || (isGiven(value) && value.length >= 12),
  },
  // Only the encoded lines go, so that nothing else can be hidden between a key's first and last line.
  {
    within: /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?<value>[\s\S]*?)(?:-----END |$)/dg,
    pattern: /(?<![^\s"'])[+-]?(?<value>[A-Za-z\d+/]{16,}={0,2})(?![^\s"'\\.])/dg,
    holdsIf: isEncoded,
  },
];

function* find(text: string, { pattern, holdsIf }: Shape, offset: number): Generator<Span> {
  for (const match of text.matchAll(pattern)) {
    const [start, end] = spanOf(match);
    if (holdsIf(text.slice(start, end))) yield [offset + start, offset + end];
  }
}

export function* shapedSecrets(text: string): Generator<Span> {
  for (const shape of SHAPES) yield* find(text, shape, 0);
  for (const shape of NESTED) {
    for (const match of text.matchAll(shape.within)) {
      const [start, end] = spanOf(match);
      yield* find(text.slice(start, end), shape, start);
    }
  }
}
