import { type LineComment, QUOTE_LENGTH } from "../../../src/contract/line-comments.ts";
import { clip } from "../../../src/contract/text.ts";
import type { Line } from "./read-diff.ts";

/** From the lines that a person has selected to the place that a comment names, and back. */

export type Anchor = Pick<LineComment, "side" | "line" | "endLine" | "quote">;

function onSide(lines: Line[], side: Anchor["side"]): Line[] {
  return lines.filter(({ kind }) => kind !== (side === "old" ? "added" : "removed"));
}

function numberOf(line: Line | undefined, side: Anchor["side"]): number | undefined {
  return side === "old" ? line?.before : line?.after;
}

function quoteOf(lines: Line[]): string {
  return clip(lines.map(({ text }) => text.replace(/\r$/, "")).join("\n"), QUOTE_LENGTH);
}

/** A comment names the new file, which is the one that a worker opens, unless all that changed there was removed. */
export function anchorOf(selected: Line[]): Anchor {
  if (selected.length === 0) return { side: "new" };
  const has = (wanted: Line["kind"]): boolean => selected.some(({ kind }) => kind === wanted);
  const side = has("removed") && !has("added") ? "old" : "new";
  const lines = onSide(selected, side);
  const [line, last] = [numberOf(lines[0], side), numberOf(lines.at(-1), side)];
  return { side, line, endLine: last === line ? undefined : last, quote: quoteOf(lines) };
}

/** The line under which a comment shows. There is none unless its lines still have their numbers and their text. */
export function findAnchor({ side, line, endLine, quote }: Anchor, all: Line[]): Line | undefined {
  const lines = onSide(all, side);
  if (line === undefined) {
    const count = quote?.split("\n").length ?? 1;
    return lines.find((_, last) => last + 1 >= count && quoteOf(lines.slice(last + 1 - count, last + 1)) === quote);
  }
  const range = lines.filter((one) => {
    const number = numberOf(one, side) ?? 0;
    return number >= line && number <= (endLine ?? line);
  });
  return quoteOf(range) === quote ? range.at(-1) : undefined;
}
