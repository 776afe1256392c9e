import { findAnchor } from "./anchors.ts";
import { machineKindOf } from "./paths.ts";
import type { PendingComment, Reviewed } from "./pending.ts";
import { type DiffFile, type Line, linesOf } from "./read-diff.ts";
import type { ShownFile } from "./since.ts";
import { markOf } from "./use-viewed.ts";

/** What a comment names in place of a file, where the diff names none. */
export const NO_FILE = "the diff";

/** A file as the viewer lists it. */
export interface Entry {
  /** Its place in the list. */
  index: number;
  file: ShownFile;
  lines: Line[];
  added: number;
  removed: number;
  machineKind: ReturnType<typeof machineKindOf>;
  /** Undefined for what cannot be marked as viewed. */
  mark: string | undefined;
}

/** `whole` has each file's whole change, which a mark is about even where only a part of it is shown. */
export function entriesOf(shown: ShownFile[], whole: DiffFile[], reviewed: Reviewed | undefined): Entry[] {
  return shown.map((file, index) => {
    const lines = linesOf(file);
    const { path, since } = file;
    const marked = since === "compared" ? whole.find((one) => one.path === path) : file;
    return {
      index,
      file,
      lines,
      added: lines.filter(({ kind }) => kind === "added").length,
      removed: lines.filter(({ kind }) => kind === "removed").length,
      machineKind: path === undefined ? undefined : machineKindOf(path),
      mark: reviewed && marked && path !== undefined ? markOf(marked, reviewed) : undefined,
    };
  });
}

export type Placed = { comment: PendingComment; line: Line };

/** Sorts comments into the files that show their lines, by the entry's index, and those that none shows. */
export function placeComments(
  comments: PendingComment[],
  entries: Entry[],
): { byEntry: Map<number, Placed[]>; elsewhere: PendingComment[] } {
  const byEntry = new Map<number, Placed[]>();
  const elsewhere = comments.filter((comment) => {
    for (const { index, file, lines } of entries) {
      const line = (file.path ?? NO_FILE) === comment.path && findAnchor(comment, lines);
      if (!line) continue;
      byEntry.set(index, [...(byEntry.get(index) ?? []), { comment, line }]);
      return false;
    }
    return true;
  });
  return { byEntry, elsewhere };
}
