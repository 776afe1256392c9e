import { distinct, groupBy } from "../../contract/collections.ts";
import type { Detail } from "../backlog.ts";
import { withoutFormulaGuard } from "../formula-guard.ts";
import type { Column, Field } from "./columns.ts";

export interface Cell {
  column: Column;
  value: string;
}

/** Text of several lines keeps its first line's indentation, which may make it code. */
function trimmed(cell: string): string {
  const text = withoutFormulaGuard(cell).trimEnd();
  return text.includes("\n") ? text.replace(/^\s*\n/, "") : text.trimStart();
}

/** The filled cells of a row. Whatever a reader does not take of them ends up in the item's details. */
export class Cells {
  #left: Cell[] = [];

  constructor(cells: readonly string[], columns: readonly Column[]) {
    for (const [index, column] of columns.entries()) {
      const value = cells[index] && trimmed(cells[index]);
      if (value) this.#left.push({ column, value });
    }
  }

  all(field: Column["field"]): Cell[] {
    return this.#left.filter(({ column }) => column.field === field);
  }

  peek(field: Field): string | undefined {
    return this.all(field)[0]?.value;
  }

  drop(cells: readonly Cell[]): void {
    if (cells.length > 0) this.#left = this.#left.filter((cell) => !cells.includes(cell));
  }

  takeAll(field: Column["field"]): Cell[] {
    const cells = this.all(field);
    this.drop(cells);
    return cells;
  }

  take(field: Field): string | undefined {
    return this.takeAs(field, (value) => value);
  }

  /** A cell that `read` can make nothing of is not taken. */
  takeAs<Value>(field: Field, read: (text: string) => Value | undefined): Value | undefined {
    const [cell] = this.all(field);
    const value = cell && read(cell.value);
    if (cell && value !== undefined) this.drop([cell]);
    return value;
  }

  details(): Detail[] {
    return [...groupBy(this.#left, ({ column }) => column.name)].map(([name, cells]) => [
      name,
      distinct(cells.map(({ value }) => value)).join(", "),
    ]);
  }
}
