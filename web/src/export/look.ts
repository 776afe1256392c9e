import { type BlockOf, plainText } from "./printable.ts";

// The look that PDF and Word share. Lengths are in points, and the paper is A4.
export const MARGIN = 60;
export const TEXT_WIDTH = 595 - 2 * MARGIN;
export const INDENT = 18;
export const CELL_PADDING = 5;
export const SIZES = { title: 22, body: 10, code: 8.5, table: 9, wideTable: 7.5, small: 8.5 };
export const HEADING_SIZES = [17, 14, 11.5, 10.5, 10, 10];

export const COLORS = {
  text: "#1b1c21",
  muted: "#61646f",
  accent: "#4c48c9",
  line: "#d0d1d8",
  shade: "#f3f3f6",
};

const TOKENS = {
  [COLORS.muted]: ["comment", "quote", "meta"],
  "#7b3bc4": ["keyword", "selector-tag", "doctag", "name"],
  "#16723f": ["string", "regexp", "addition"],
  "#8c5700": ["number", "literal", "built_in", "type", "variable"],
  "#1a5fc0": ["title", "attr", "attribute", "section"],
  "#bb2828": ["deletion"],
};

export const TOKEN_COLORS = new Map(
  Object.entries(TOKENS).flatMap(([color, tokens]) => tokens.map((token) => [`hljs-${token}`, color])),
);

const TALLEST_DIAGRAM = 600;
const POINTS_PER_PIXEL = 0.65;

export function diagramSize({ width, height }: BlockOf<"diagram">, room: number): { width: number; height: number } {
  const scale = Math.min(POINTS_PER_PIXEL, room / width, TALLEST_DIAGRAM / height);
  return { width: width * scale, height: height * scale };
}

/** Short code is not split between pages. */
export function isShortCode({ lines }: BlockOf<"code">): boolean {
  return lines.length <= 12 && lines.every((line) => plainText(line).length < 160);
}

export function bullet(depth: number): string {
  return depth % 2 ? "◦" : "•";
}

export function checkbox(checked: boolean): string {
  return checked ? "☑" : "☐";
}

/** Wide enough for the list's last number. */
export function listIndent({ start, items }: BlockOf<"list">): number {
  return start === undefined ? INDENT : Math.max(INDENT, 9 + 6.5 * String(start + items.length - 1).length);
}
