import { createContext, useState } from "react";
import type { TaskStatus } from "../../../src/contract/vocabulary.ts";
import { call } from "../api/client.ts";
import { showError } from "../api/hooks.ts";
import type { Input } from "../api/types.ts";
import type { Scope } from "../tasks/types.ts";

export type Selected = Input<"stopTaskDevelopment">;

/** A tick, with the statuses of the board's column that it was made in. The list has every status. */
export interface Tick {
  uuid: string;
  statuses: readonly TaskStatus[] | undefined;
}

export interface Selection {
  uuids: ReadonlySet<string>;
  /** With `asRange`, the tasks from the last pick up to this one follow it. */
  pick(pick: Tick, isSelected: boolean, asRange: boolean): void;
  /** Undefined unless the last two picks were ticks in one list. */
  selectBetween: (() => void) | undefined;
  selectAll(): void;
  clear(): void;
}

/** Null while the page is not in the mode for selecting. */
export const SelectionContext = createContext<Selection | null>(null);

function areInOneList(one: Tick, other: Tick): boolean {
  return String(one.statuses) === String(other.statuses);
}

/** A page holds only the tasks in view, so the server says which tasks a range or "all" stands for. */
export function useSelection(scope: Scope): Selection {
  const [uuids, setUuids] = useState<ReadonlySet<string>>(new Set());
  const [picks, setPicks] = useState<Tick[]>([]);

  function mark(changed: string[], isSelected: boolean): void {
    setUuids((earlier) => {
      const next = new Set(earlier);
      for (const uuid of changed) isSelected ? next.add(uuid) : next.delete(uuid);
      return next;
    });
  }

  async function listed(statuses?: Tick["statuses"]): Promise<string[]> {
    const { tasks } = await call("listSelectableTasks", scope);
    return tasks.filter(({ status }) => statuses?.includes(status) ?? true).map(({ uuid }) => uuid);
  }

  async function markRange(from: Tick, to: Tick, isSelected: boolean): Promise<void> {
    const all = await listed(to.statuses);
    const ends = [all.indexOf(from.uuid), all.indexOf(to.uuid)];
    if (!ends.includes(-1)) mark(all.slice(Math.min(...ends), Math.max(...ends) + 1), isSelected);
  }

  const [last, beforeLast] = picks;
  const hasEnds = last && beforeLast && areInOneList(last, beforeLast) && picks.every(({ uuid }) => uuids.has(uuid));
  return {
    uuids,
    pick(pick, isSelected, asRange) {
      mark([pick.uuid], isSelected);
      const from = last?.uuid === pick.uuid ? undefined : last;
      setPicks(from && !asRange ? [pick, from] : [pick]);
      if (asRange && from && areInOneList(from, pick)) markRange(from, pick, isSelected).catch(showError);
    },
    selectBetween: hasEnds
      ? () => {
          setPicks([last]);
          markRange(beforeLast, last, true).catch(showError);
        }
      : undefined,
    selectAll() {
      setPicks([]);
      listed().then((all) => setUuids(new Set(all)), showError);
    },
    clear() {
      setPicks([]);
      setUuids(new Set());
    },
  };
}
