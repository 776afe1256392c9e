import { StartupError } from "../startup-error.ts";

/** What the operator can mend is shown as one line. Anything else is a fault, and keeps its stack. */
export function reportStartupError(error: unknown): void {
  if (!(error instanceof StartupError)) throw error;
  console.error(`chorus: ${error.message}`);
  process.exitCode = 1;
}
