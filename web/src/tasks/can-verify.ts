import type { Task } from "./types.ts";

/** A task that waits to be merged is still to verify by its status, but has been verified. */
export function canVerify({ actions, step }: Task): boolean {
  return Boolean(actions?.includes("verify")) && step !== "merging";
}
