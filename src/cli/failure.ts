import { ClientError, ToolFailure } from "../client/errors.ts";
import { StartupError } from "../startup-error.ts";

/**
 * What the user can mend is shown as one line. Anything else is a fault, and keeps its stack. Exit 1 is a reason not to
 * start, or the server's "no" to a tool call; exit 2 is a client command's usage, sign-in or transport.
 */
export function reportFailure(error: unknown): void {
  if (!(error instanceof StartupError || error instanceof ClientError)) throw error;
  const isRefused = error instanceof ToolFailure;
  console.error(isRefused ? error.message : `chorus: ${error.message}`);
  process.exitCode = isRefused || error instanceof StartupError ? 1 : 2;
}
