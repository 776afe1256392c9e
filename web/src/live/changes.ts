import { refresh } from "../api/cache.ts";
import { type Change, isStale } from "./staleness.ts";

const GATHER_MS = 200;

const gathered: Change[] = [];

export function refreshAfter(changes: Change[]): Promise<void> {
  return refresh((query) => isStale(query, changes));
}

/** The first change starts a short wait that later ones do not extend, so a burst costs one refetch. */
export function noteChange(change: Change): void {
  if (gathered.length === 0) setTimeout(() => refreshAfter(gathered.splice(0)), GATHER_MS);
  gathered.push(change);
}
