import type { DiffFile } from "./read-diff.ts";

/**
 * A file's change, without the line numbers and hashes that a rebase alters. The lines around it count, since the
 * same line in another place is another change. Undefined if the diff does not tell the whole change.
 */
export function essenceOf(file: DiffFile): string | undefined {
  const { path, oldPath, status, oldMode, newMode, isBinary, oldBlob, newBlob, isDoubtful, hunks } = file;
  if (isDoubtful || (isBinary && !newBlob)) return undefined;
  const changes = hunks.map(({ heading, lines }) => [
    heading.replace(/^@@.*?@@/, ""),
    lines.map(({ kind, text, lacksNewline }) => [kind, text, lacksNewline]),
  ]);
  return JSON.stringify([path, oldPath, status, oldMode, newMode, isBinary && [oldBlob, newBlob], changes]);
}

/** Two 32-bit multiplicative hashes. The browser's own digests need HTTPS, which a server on a LAN may not have. */
export function hashOf(text: string): string {
  let [first, second] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    first = Math.imul(first ^ code, 0x01000193);
    second = Math.imul(second ^ (second >>> 15) ^ code, 0x85ebca6b);
  }
  return `${(first >>> 0).toString(36)}.${(second >>> 0).toString(36)}`;
}
