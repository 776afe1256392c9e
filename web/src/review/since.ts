import { structuredPatch } from "diff";
import { distinct, groupBy } from "../../../src/contract/collections.ts";
import { essenceOf } from "./fingerprint.ts";
import { type DiffFile, type Hunk, type Line, linesOf } from "./read-diff.ts";

/** What differs between two diffs of one task. Each is against its own base, and the files themselves are not at hand. */

export interface ShownFile extends DiffFile {
  /**
   * | `compared` | Its lines lead from the earlier round's file to this round's. |
   * | `new` | The earlier diff does not have it. |
   * | `rebased` | Its change differs, and so may its base. It has its whole change. |
   * | `unknown` | One of the diffs does not tell its whole change. It has all that this one tells. |
   * | `dropped` | Only the earlier diff has it. It has no lines. |
   */
  since?: "compared" | "new" | "rebased" | "unknown" | "dropped";
}

const GIVE_UP_MS = 300;

/** The two may be abbreviated to different lengths. */
function isSameBlob(one: string | undefined, other: string | undefined): boolean {
  return Boolean(one && other && (one.startsWith(other) || other.startsWith(one)));
}

function hasSameBase(earlier: DiffFile, later: DiffFile): boolean {
  return (earlier.status === "added" && later.status === "added") || isSameBlob(earlier.oldBlob, later.oldBlob);
}

function hasSameHeader(earlier: DiffFile, later: DiffFile): boolean {
  return (["status", "oldPath", "oldMode", "newMode"] as const).every((part) => earlier[part] === later[part]);
}

/** The lines that a diff adds, by the number of the base's line that they come before. */
function additionsOf(file: DiffFile): Map<number, Line[]> {
  const additions = new Map<number, Line[]>();
  let growth = 0;
  for (const line of linesOf(file)) {
    if (line.kind === "removed") growth--;
    if (line.kind !== "added") continue;
    const place = (line.after ?? 0) - growth++;
    if (!additions.get(place)?.push(line)) additions.set(place, [line]);
  }
  return additions;
}

/** The stretches of the base that either diff shows or adds to, as line numbers. A line that neither shows ends one. */
function stretchesOf(numbers: number[], base: Map<number, Line>): number[][] {
  const stretches: number[][] = [];
  for (const number of distinct(numbers).sort((a, b) => a - b)) {
    const last = stretches.at(-1);
    if (last?.at(-1) === number - 1 && base.has(number - 1)) last.push(number);
    else stretches.push([number]);
  }
  return stretches;
}

/** Gives, for one stretch of the base after another, the text that `file` makes of it and the number of its first line. */
function applier(file: DiffFile, base: Map<number, Line>): (stretch: number[]) => { start: number; text: string } {
  const additions = additionsOf(file);
  const removed = new Set(linesOf(file).flatMap(({ kind, before }) => (kind === "removed" ? before : [])));
  let growth = 0;
  return (stretch) => {
    const start = (stretch[0] ?? 0) + growth;
    const lines = stretch.flatMap((number) => {
      const kept = removed.has(number) ? undefined : base.get(number);
      return (additions.get(number) ?? []).concat(kept ?? []);
    });
    growth += lines.length - stretch.filter((number) => base.has(number)).length;
    return { start, text: lines.map(({ text, lacksNewline }) => (lacksNewline ? text : `${text}\n`)).join("") };
  };
}

function numbered(rows: string[], before: number, after: number): Hunk {
  const lines: Line[] = [];
  const next = { before, after };
  for (const row of rows) {
    const text = row.slice(1);
    if (row[0] === "+") lines.push({ kind: "added", text, after: next.after++ });
    else if (row[0] === "-") lines.push({ kind: "removed", text, before: next.before++ });
    else if (row[0] === " ") lines.push({ kind: "context", text, before: next.before++, after: next.after++ });
    else Object.assign(lines.at(-1) ?? {}, { lacksNewline: true });
  }
  return { heading: `@@ -${before},${next.before - before} +${after},${next.after - after} @@`, lines };
}

/** Applies both diffs to as much of their common base as they show, and compares the results. */
function hunksBetween(earlier: DiffFile, later: DiffFile): Hunk[] | undefined {
  const files = [earlier, later];
  const base = new Map(files.flatMap(linesOf).flatMap((line) => (line.before ? [[line.before, line] as const] : [])));
  const places = [...base.keys(), ...files.flatMap((file) => [...additionsOf(file).keys()])];
  const [applyEarlier, applyLater] = [applier(earlier, base), applier(later, base)];
  const hunks: Hunk[] = [];
  for (const stretch of stretchesOf(places, base)) {
    const [before, after] = [applyEarlier(stretch), applyLater(stretch)];
    const patch = structuredPatch("", "", before.text, after.text, "", "", { context: 3, timeout: GIVE_UP_MS });
    if (!patch) return undefined;
    for (const { lines, oldStart, newStart } of patch.hunks)
      hunks.push(numbered(lines, before.start + oldStart - 1, after.start + newStart - 1));
  }
  return hunks;
}

/** Undefined if the file's change is the same in both. */
function compare(earlier: DiffFile, later: DiffFile): ShownFile | undefined {
  const [was, is] = [essenceOf(earlier), essenceOf(later)];
  if (!was || !is) return { ...later, since: "unknown" };
  if (!hasSameBase(earlier, later)) return was === is ? undefined : { ...later, since: "rebased" };
  if (!hasSameHeader(earlier, later)) return { ...later, since: "unknown" };
  if (isSameBlob(earlier.newBlob, later.newBlob)) return undefined;
  if (later.isBinary) return later;
  const hunks = earlier.isBinary ? undefined : hunksBetween(earlier, later);
  if (hunks?.length) return { path: later.path, hunks, since: "compared" };
  // Equal lines under different hashes differ in something that was masked.
  return hunks && !(earlier.newBlob && later.newBlob) ? undefined : { ...later, since: "unknown" };
}

/** A file is left out only if both diffs tell its whole change, and that is the same. */
export function changesSince(earlier: DiffFile[], later: DiffFile[]): ShownFile[] {
  const [before, after] = [earlier, later].map((files) => groupBy(files, ({ path }) => path));
  const changed = later.flatMap((file): ShownFile | [] => {
    if (file.path === undefined) return file;
    const [was, ...others] = before?.get(file.path) ?? [];
    if (!was) return { ...file, since: "new" };
    // A series of commits names a file once for each.
    if (others.length > 0 || after?.get(file.path)?.length !== 1) return { ...file, since: "unknown" };
    return compare(was, file) ?? [];
  });
  const dropped = [...(before?.keys() ?? [])].filter((path) => path !== undefined && !after?.has(path));
  return [...changed, ...dropped.map((path): ShownFile => ({ path, hunks: [], since: "dropped" }))];
}
