/** What a value's own characters say about it. */

export const MASK = "[masked]";

/** Where a secret stands in a text: its first position, and the one after its last. It never holds a line break. */
export type Span = [start: number, end: number];

/** Where the group named `value` stands, in a match of a pattern with the `d` flag. */
export function spanOf(match: RegExpMatchArray): Span {
  return match.indices?.groups?.value ?? [0, 0];
}

/** The words and numbers in a name, however it joins them. */
export function wordsOf(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
}

const UNPRONOUNCEABLE = /[^aeiouy\d]{6}|.{24}|\d{8}/i;

/** Whether it reads as random characters and not as words, which are longer, have vowels and hold few numbers. */
export function looksGenerated(value: string, shortest: number): boolean {
  if (value.length < shortest) return false;
  const words = wordsOf(value);
  return (
    words.join("").length < 3 * words.length ||
    words.filter((word) => /\d/.test(word)).length >= 3 ||
    words.some((word) => UNPRONOUNCEABLE.test(word)) ||
    /^[\da-f]+$/i.test(value)
  );
}

/** Letters only, as in prose and most names in code. */
export function isPlainWords(value: string): boolean {
  return /^[\p{L}_.-]+$/u.test(value) && !looksGenerated(value, 16);
}

const STAND_INS = [
  // A variable, or a template's slot.
  /^\$(?:[A-Za-z_][A-Za-z_.:]*|[A-Z\d_]+)$|^\$\(|\$\{|\$\((?:[A-Z_]+\)|[a-z]+ )|[#{]\{|^%(?:\w+%|\w$|\()|^\{[\w.]*\}$/,
  // An example's blank, or what is masked already.
  /^<.*>$|^\[\w*\]$|\[masked\]|^[\w-]{0,8}(?:\.\.\.|…)$|^[^\p{L}\d]*$/u,
  // The version of a package with such a name.
  /^[~^]?\d+\.\d+\.\d+$/,
  // Where the secret is kept, or the line after which it starts.
  /^-----BEGIN |^[a-z][a-z+]*:\/\/|^(?:\.{1,2}|~|\$\w+)\/|^(?:\/[a-z_.-]+){2}/,
];

/** Whether it stands for a secret and is none itself. */
export function isStandIn(value: string): boolean {
  return STAND_INS.some((pattern) => pattern.test(value));
}
