export interface Line {
  text: string;
  /** From 1. */
  number: number;
  /** In columns, with four for a tab. */
  indent: number;
  /** It belongs to a code fence or an HTML comment, so nothing in it is a heading or a checkbox. */
  isLiteral: boolean;
}

/** Full-width letters, digits and punctuation as ASCII. Every character keeps its place. */
export function narrowed(text: string): string {
  return text.replace(/[\uff01-\uff5e\u3000\u00a0]/g, (wide) =>
    wide < "\uff01" ? " " : String.fromCharCode(wide.charCodeAt(0) - 0xfee0),
  );
}

function indentOf(text: string): number {
  return text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
}

/** What ends the fence or comment that the line opens. */
function closerOf(text: string): string | undefined {
  const start = text.trimStart();
  return start.startsWith("<!--") && !start.includes("-->") ? "-->" : /^(`{3,}(?=[^`]*$)|~{3,})/.exec(start)?.[0];
}

function closes(text: string, closer: string): boolean {
  return closer === "-->" ? text.includes(closer) : text.trimStart().startsWith(closer) && /^[`~]+$/.test(text.trim());
}

/**
 * These files are read by line, as their own tools read them, since Markdown's rules would turn a task that is indented
 * too far into code. For the same reason a fence or comment that is never closed hides nothing.
 */
export function linesOf(markdown: string): Line[] {
  const lines = markdown
    .split(/\r\n?|\n/)
    .map((text, index) => ({ text, number: index + 1, indent: indentOf(text), isLiteral: false }));
  const neverClosed = new Set<string>();
  for (const [index, line] of lines.entries()) {
    const closer = line.isLiteral ? undefined : closerOf(line.text);
    if (!closer || neverClosed.has(closer)) continue;
    let end = index + 1;
    while (end < lines.length && !closes(lines[end]?.text ?? "", closer)) end++;
    if (end === lines.length) neverClosed.add(closer);
    else for (const inside of lines.slice(index, end + 1)) inside.isLiteral = true;
  }
  return lines;
}

export function isBlank({ text }: Line): boolean {
  return text.trim() === "";
}

export function headingOf({ text, isLiteral }: Line): { level: number; title: string } | undefined {
  const marks = isLiteral ? undefined : /^ {0,3}(#{1,6})\s/.exec(narrowed(text.slice(0, 10)));
  return marks ? { level: marks[1]?.length ?? 1, title: text.slice(marks[0].length).trim() } : undefined;
}

export interface ListItem {
  /** What is in its checkbox, which is "" for an empty one. Undefined if it has none. */
  mark?: string;
  /** What follows the bullet and the checkbox. */
  text: string;
}

const BULLET = /^\s*(?:(?:[-*+]|\d{1,9}[.)])(?:\s+|(?=\[))|[・•]\s*)/;

/** `[1](url)` is a link, and `[P]` is Spec Kit's mark for a parallel task. */
const CHECKBOX = /^\[(?:\s*\]|\s*([^\]\sP])\ufe0f?\s*\](?!\([^)\s]*[./#]|\[\w*[a-z]))/u;

export function listItemOf({ text }: Pick<Line, "text">): ListItem | undefined {
  const narrow = narrowed(text);
  const bullet = BULLET.exec(narrow)?.[0].length;
  if (bullet === undefined) return undefined;
  const box = CHECKBOX.exec(narrow.slice(bullet));
  return { mark: box ? (box[1] ?? "") : undefined, text: text.slice(bullet + (box?.[0].length ?? 0)).trimEnd() };
}

export function isTick(mark: string | undefined): boolean {
  return /^[x✓✔✅☑]$/i.test(mark ?? "");
}

/** The lines as a text of their own, without the indentation that they share. */
export function textOf(lines: Line[]): string {
  const shared = lines.reduce((least, line) => (isBlank(line) ? least : Math.min(least, line.indent)), Infinity);
  const dedented = lines.map((line) => {
    if (isBlank(line)) return "";
    return shared === 0 ? line.text : " ".repeat(line.indent - shared) + line.text.trimStart();
  });
  return dedented.join("\n").replace(/^\n+/, "").trimEnd();
}

export function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter((text) => text?.trim()).join("\n\n");
}

/** Nothing, if there is no text. */
export function titled(title: string, text: string): string {
  return text.trim() && `## ${title}\n\n${text}`;
}
