/** Control characters, and those that reverse the text around them, so that code could read as other than it runs. */
const UNSEEN = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const CONTROL_PICTURES = 0x2400;

function standIn(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

export function visiblePath(path: string): string {
  return path.replace(UNSEEN, standIn);
}

export function visibleCode(code: string): string {
  return code.replace(UNSEEN, (character) => (character === "\t" ? character : standIn(character)));
}
