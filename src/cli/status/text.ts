import { styleText } from "node:util";
import measure from "fast-string-truncated-width";
import { wrapAnsi } from "fast-wrap-ansi";
import { costIn, countIn } from "../../contract/cost.ts";
import type { UsageTotals } from "../../contract/host-protocol.ts";
import { oneLine } from "../../contract/names.ts";

/** Fitting and wording for a terminal. Titles and names are others' text, and reach it only through `fit` or `wrap`. */

export interface Screen {
  width: number;
  hasColours: boolean;
}

export type Style = Parameters<typeof styleText>[0];

export function paint({ hasColours }: Screen, style: Style, text: string): string {
  return hasColours ? styleText(style, text) : text;
}

/** Exactly `width` columns, in which a Chinese character or an emoji takes two. */
export function fit(text: string, width: number): string {
  const line = oneLine(text);
  const { index, ellipsed } = measure(line, { limit: width, ellipsis: "…" });
  const shown = line.slice(0, index) + (ellipsed ? "…" : "");
  return shown + " ".repeat(Math.max(0, width - measure(shown).width));
}

export function wrap({ width }: Screen, indent: number, text: string): string[] {
  const lines = wrapAnsi(oneLine(text), width - indent, { hard: true }).split("\n");
  return lines.map((line) => " ".repeat(indent) + line);
}

/** A name on the left, and a figure of ours at the right edge. */
export function tableRow({ width }: Screen, indent: number, name: string, figure: string): string {
  return `${" ".repeat(indent)}${fit(name, Math.max(1, width - indent - figure.length - 2))}  ${figure}`.trimEnd();
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(exact: number): string {
  const [seconds, minutes] = [Math.ceil(exact), Math.round(exact / 60)];
  if (seconds < 60) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatCost(usage: UsageTotals): string {
  return costIn("en", usage, (tokens) => `${countIn("en", tokens)} tokens`);
}
