import { styleText } from "node:util";
import { oneLine } from "../contract/names.ts";

/** What the visitor reads in the terminal. The daemons' own lines go to a file. */

const LABEL_WIDTH = 11;

type Colour = "red" | "yellow" | "green" | "cyan";

function format(label: string, lines: string[], colour?: Colour): string {
  const padded = label.padEnd(LABEL_WIDTH);
  const head =
    colour && process.stdout.isTTY && process.stdout.hasColors() ? styleText(["bold", colour], padded) : padded;
  return `  ${head}${lines.map(oneLine).join(`\n  ${" ".repeat(LABEL_WIDTH)}`)}\n`;
}

export function tell(label: string, ...lines: string[]): void {
  process.stdout.write(format(label, lines));
}

/** For what the visitor must not miss. */
export function spotlight(colour: Colour, label: string, ...lines: string[]): void {
  process.stdout.write(`\n${format(label, lines, colour)}\n`);
}

/** The function that it returns is true the first time that it gets each key. */
export function firstTimes(): (key: string) => boolean {
  const seen = new Set<string>();
  return (key) => !seen.has(key) && Boolean(seen.add(key));
}
