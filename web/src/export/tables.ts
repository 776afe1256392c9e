import { CELL_PADDING, SIZES, TEXT_WIDTH } from "./look.ts";
import { type Block, type Column, plainText, type Span } from "./printable.ts";

const MOST_COLUMNS = 10;
const IDEOGRAPH = /[\u2e80-\ud7af\uff00-\uffef]/g;

// In average letters. A longer word is broken, and a longer cell claims no more room.
const LONGEST_WORD = 18;
const LONGEST_CELL = 70;
const LETTER_WIDTH = 0.62;

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function longest(texts: string[], limit: number): number {
  return texts.reduce((most, { length }) => Math.min(limit, Math.max(most, length)), 2);
}

/** As a browser does it: each column gets room for its longest word, and the rest goes to those with most text. */
function table(rows: Span[][][], aligns: Column["align"][]): Block {
  const fontSize = aligns.length > 6 ? SIZES.wideTable : SIZES.table;
  const points = (letters: number): number => letters * LETTER_WIDTH * fontSize + 2 * CELL_PADDING;
  const needs = aligns.map((align, index) => {
    const cells = rows.flatMap((row) =>
      plainText(row[index] ?? [])
        .replace(IDEOGRAPH, "x ")
        .split("\n"),
    );
    const words = cells.flatMap((cell) => cell.split(" "));
    const most = longest(cells, LONGEST_CELL);
    return { align, least: points(Math.max(longest(words, LONGEST_WORD), Math.min(most, 6))), most: points(most) };
  });
  const least = sum(needs.map((need) => need.least));
  const most = sum(needs.map((need) => need.most));
  const ease = Math.min(1, Math.max(0, TEXT_WIDTH - least) / Math.max(1, most - least));
  const total = least + ease * (most - least);
  const columns = needs.map((need) => ({
    align: need.align,
    share: (need.least + ease * (need.most - need.least)) / total,
  }));
  return { kind: "table", columns, fontSize, rows };
}

/** A table with more columns than paper can hold continues below itself, repeating its first column. */
export function fitTable(rows: Span[][][], aligns: Column["align"][]): Block[] {
  const others = aligns.length - 1;
  const count = Math.ceil(others / (MOST_COLUMNS - 1)) || 1;
  const size = Math.ceil(others / count);
  return Array.from({ length: count }, (_, part) => {
    const pick = <Cell>(row: Cell[]): Cell[] => [
      ...row.slice(0, 1),
      ...row.slice(1 + part * size, 1 + (part + 1) * size),
    ];
    return table(rows.map(pick), pick(aligns));
  });
}
