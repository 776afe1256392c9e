import { distinct } from "../../contract/collections.ts";
import type { BacklogItem } from "../backlog.ts";
import type { Cells } from "./cells.ts";

/** What people write in a cell that has no link. */
const NOTHING = /^(?:[-–—]|none|n\/a|no)$/i;

/** A program that took a column of ids for numbers writes 12 as 12.0. */
const comparable = (name: string): string => name.toLowerCase().replace(/^#|\.0$/g, "");

/** A cell may name another row by its id, by Jira's serial number or epic name, or by its title. */
export class Links {
  /** Null for a name that several rows have. */
  readonly #ids = new Map<string, string | null>();

  /** Each list has a name and the id that it stands for. An earlier list wins over a later one. */
  constructor(...lists: (readonly [name: string | undefined, id: string])[][]) {
    for (const list of lists.toReversed()) {
      const own = new Map<string, string | null>();
      for (const [name, id] of list) {
        if (name) own.set(comparable(name), own.has(comparable(name)) && own.get(comparable(name)) !== id ? null : id);
      }
      for (const [name, id] of own) this.#ids.set(name, id);
    }
  }

  #find(name: string): string | undefined {
    return this.#ids.get(comparable(name)) ?? undefined;
  }

  /** A name that no row has is passed on as it is, since an earlier import may have brought that item. */
  #idsIn(cell: string): string[] {
    const whole = this.#find(cell);
    if (whole) return [whole];
    return cell
      .split(/[,;\n、，]/)
      .map((part) => part.trim())
      .filter((part) => part && !NOTHING.test(part))
      .flatMap((part) => {
        const words = part.split(/\s+/);
        const areIds = !this.#find(part) && words.every((word) => /^(?:#|\w+-)?\d+$/.test(word));
        return (areIds ? words : [part]).map((name) => this.#find(name) ?? name);
      });
  }

  /** Jira names a parent in several columns, and a subtask's epic beside its parent. */
  #takeParent(cells: Cells): string | undefined {
    const named = cells.all("parent").sort((one, other) => one.column.rank - other.column.rank);
    const ids = named.map(({ value }) => this.#find(value) ?? value);
    cells.drop(named.filter((_, index) => ids[index] === ids[0]));
    return ids[0] && !NOTHING.test(ids[0]) ? ids[0] : undefined;
  }

  take(cells: Cells): Pick<BacklogItem, "dependsOn" | "blocks" | "parent"> {
    const idsOf = (field: "dependsOn" | "blocks") =>
      distinct(cells.takeAll(field).flatMap(({ value }) => this.#idsIn(value)));
    return { dependsOn: idsOf("dependsOn"), blocks: idsOf("blocks"), parent: this.#takeParent(cells) };
  }
}
