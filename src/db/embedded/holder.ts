import { join } from "node:path";
import { StartupError } from "../../startup-error.ts";

// Apart from the lock, so that these load without its native module.

export class DataDirInUseError extends StartupError {}

/** Holds the URL of the server that has the lock. The lock removes it, both when taken and when given up. */
export function addressFileOf(dataDir: string): string {
  return join(dataDir, "address");
}
