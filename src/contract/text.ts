export const ELLIPSIS = "...";

export function codePointLength(text: string): number {
  let length = 0;
  for (const _ of text) length++;
  return length;
}

/** What follows the first `offset` code points. */
export function textFrom(text: string, offset: number): string {
  let index = 0;
  for (let skipped = 0; skipped < offset && index < text.length; skipped++)
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  return text.slice(index);
}

/** At most `limit` code points. A clipped value ends in "...", within the limit. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const points = Array.from(text.slice(0, 2 * (limit + 1)));
  return points.length <= limit ? text : points.slice(0, limit - ELLIPSIS.length).join("") + ELLIPSIS;
}

/** A title or name as a list's row shows it. */
export function clipTitle(title: string): string {
  return clip(title, 256);
}

export function withClippedTitle<Row extends { title: string }>(row: Row): Row {
  return { ...row, title: clipTitle(row.title) };
}

export function withClippedName<Row extends { name: string }>(row: Row): Row {
  return { ...row, name: clipTitle(row.name) };
}

/** A title inside a sentence. */
export function quoted(title: string): string {
  return `"${clip(title, 120)}"`;
}

export function isBlank(text: string | null | undefined): boolean {
  return !text?.trim();
}

/** Pasted terminal output can hold NUL and lone surrogates, which PostgreSQL cannot. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

/** In Markdown that makes it a block of code, in which no word is a link or a heading. */
export function indented(text: string): string {
  return text.replace(/^/gm, "    ");
}

function backticksAround(code: string, least: number): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** A block of code in Markdown, which nothing in `code` can end. */
export function fenced(code: string, language = ""): string {
  const fence = backticksAround(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** The same within a line. */
export function codeSpan(code: string): string {
  const ticks = backticksAround(code, 1);
  return ticks.length > 1 ? `${ticks} ${code} ${ticks}` : `${ticks}${code}${ticks}`;
}

/** Text that Markdown shows as it is. Web addresses are left alone, so that they stay links. */
export function plainInMarkdown(text: string): string {
  return text.replace(/https?:\/\/[^\s<>[\]]+|[\\`*_~[\]<>&|#]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

export function isWebUrl(text: string): boolean {
  return /^https?:\/\/\S/i.test(text);
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function isUuid(text: string): boolean {
  return UUID.test(text);
}
