/**
 * A user's file is changed by splicing its text, never by printing it again: a printer respells numbers, quotes and
 * layout that are not ours. A line may end in LF, CRLF or CR, and each line keeps the end that it has.
 */

export interface Span {
  start: number;
  end: number;
}

/** Puts `text` in the place of a span. Its lines end in "\n". */
export interface Splice extends Span {
  text: string;
}

export function lineStart(text: string, at: number): number {
  let start = at;
  while (start > 0 && !"\r\n".includes(text.charAt(start - 1))) start--;
  return start;
}

/** Where the line's CR or LF is, or the end of the text. */
export function lineEnd(text: string, at: number): number {
  return skip(text, at, /[^\r\n]*/y);
}

/** The place after what the sticky `pattern` matches at `at`, or `at` if it does not match. */
export function skip(text: string, at: number, pattern: RegExp): number {
  pattern.lastIndex = at;
  return at + (pattern.exec(text)?.[0].length ?? 0);
}

/** The indentation of the line that holds `at`. */
export function indentAt(text: string, at: number): string {
  const start = lineStart(text, at);
  return text.slice(start, skip(text, start, /[ \t]*/y));
}

export function indented(lines: string, indent: string): string {
  return indent + lines.replaceAll("\n", `\n${indent}`);
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function replacement({ start, end }: Span, text: string): Splice {
  return { start, end, text };
}

/** Adds lines below the one that holds `at`. A file that ended without a line end still does. */
export function linesBelow(text: string, at: number, lines: string): Splice {
  return insertion(lineEnd(text, at), `\n${lines}`);
}

export function linesAtEnd(text: string, lines: string): Splice {
  return /(?:^|[\r\n])$/.test(text) ? insertion(text.length, `${lines}\n`) : linesBelow(text, text.length, lines);
}

/** Removes a span, and its lines with it if nothing else is on them. A comment beside it stays. */
export function removal(text: string, span: Span): Splice {
  const [start, end] = [lineStart(text, span.start), lineEnd(text, span.end)];
  const [before, after] = [text.slice(start, span.start), text.slice(span.end, end)];
  if (/\S\s+$/.test(before)) return { start: start + before.trimEnd().length, end: span.end, text: "" };
  if (before.trim()) return { start: span.start, end: skip(text, span.end, /[ \t]+(?=[^\s#])/y), text: "" };
  if (after.trim()) return { start: span.start, end: end - after.trimStart().length, text: "" };
  if (end < text.length) return { start, end: skip(text, end, /\r\n?|\n/y), text: "" };
  return { start: text.slice(0, start).replace(/(?:\r\n?|\n)$/, "").length, end, text: "" };
}

/** That of the line which holds `at`, or else the file's first. */
function lineEndingAt(text: string, at: number): string {
  const ending = /\r\n?|\n/;
  return (ending.exec(text.slice(at)) ?? ending.exec(text))?.[0] ?? "\n";
}

/** The splices must not overlap. Those at one place are made in the order given. */
export function spliced(text: string, splices: Splice[]): string {
  let result = "";
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, splice.start) + splice.text.replaceAll("\n", lineEndingAt(text, splice.start));
    done = splice.end;
  }
  return result + text.slice(done);
}
