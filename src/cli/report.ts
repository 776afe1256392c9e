import { ClientError, ToolFailure } from "../client/errors.ts";

/** Runs a client command. Exit 1 is the server's "no" to a tool call; exit 2 is usage, sign-in or transport. */
export async function reportingErrors(run: () => Promise<void>): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (!(error instanceof ClientError)) throw error;
    const isRefused = error instanceof ToolFailure;
    console.error(isRefused ? error.message : `chorus: ${error.message}`);
    process.exitCode = isRefused ? 1 : 2;
  }
}
