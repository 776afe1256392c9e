import type { ImportedStatus } from "../contract/backlog.ts";
import type { Priority } from "../contract/vocabulary.ts";
import type { Detail } from "./backlog.ts";
import { type Remark, remark } from "./remarks.ts";
import { dictionary, priorityOf, statusOf } from "./words.ts";

const sortOf = dictionary({
  plain: "open, to do, pending, done, closed, completed",
  putOff: "deferred, draft, on hold, paused, later, icebox",
});

/** Collects a reader's remarks. What holds for many items is said once, with their number as `found`. */
export class Findings {
  readonly #single: Remark[] = [];
  readonly #counted = new Map<string, Remark>();

  add(id: Remark["id"], values?: Remark["values"]): void {
    this.#single.push(remark(id, values));
  }

  count(id: Remark["id"], values: Remark["values"] = {}): void {
    const key = JSON.stringify([id, values]);
    const found = Number(this.#counted.get(key)?.values.found ?? 0) + 1;
    this.#counted.set(key, remark(id, { ...values, found }));
  }

  /** A word that says more than the status which it becomes is added to `details`. */
  status(word: string, details: Detail[], meaning = statusOf(word)): ImportedStatus {
    if (!word) return "open";
    const sort = sortOf(word);
    const isOverruled = (statusOf(word) === "open") !== (meaning === "open");
    if (sort !== "plain" || isOverruled) details.push(["Status", word]);
    if (sort === "putOff" && meaning === "open") this.count("put_off", { status: word });
    else if (!meaning) this.count("unknown_status", { status: word });
    return meaning ?? "open";
  }

  priority(word: string, details: Detail[]): Priority | undefined {
    const priority = priorityOf(word);
    if (word && word.toLowerCase() !== priority) details.push(["Priority", word]);
    if (word && !priority) this.count("unknown_priority", { priority: word });
    return priority;
  }

  remarks(): Remark[] {
    return [...this.#counted.values(), ...this.#single];
  }
}
