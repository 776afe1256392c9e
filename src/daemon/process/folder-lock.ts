import { createHash } from "node:crypto";
import { endProcessTree } from "./process-tree.ts";

/** The sole right to a folder, among all daemons. */
export interface FolderLock {
  /** The system frees the lock when the last process that has this descriptor ends. */
  lock: number;
  /** What the processes that work there carry in their environment. */
  mark: string;
}

export function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

/** For a lock that has just been taken. With it free, a marked process had lost both its daemon and its guard. */
export async function takeOver(lockPath: string, lock: number): Promise<FolderLock> {
  const mark = digest(lockPath);
  await endProcessTree(mark);
  return { lock, mark };
}
