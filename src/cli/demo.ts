import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { playDemo } from "../demo/stage.ts";
import { BUILT_IN_PASSWORD, DEFAULT_EMAIL } from "../features/accounts/default-user.ts";
import { readConfig } from "../server/config.ts";
import { startServer } from "../server/start.ts";
import { untilSignal } from "./signals.ts";

/** `chorus demo`. It ignores the environment, so that it can never touch a real database. */
export async function demo({ port = "0" }: { port?: string }): Promise<void> {
  const stopping = new AbortController();
  const stopRequested = untilSignal().then(() => stopping.abort());
  const dataDir = await mkdtemp(join(tmpdir(), "chorus-demo-"));
  try {
    const server = await startServer(
      readConfig({ port, dataDir }, { LOG_LEVEL: "warn" }, Boolean(process.stdout.isTTY)),
    );
    console.log(
      "  This is a demo. Open the address above and clear your Inbox; Ctrl-C ends it and deletes its data.\n",
    );
    const login = { email: DEFAULT_EMAIL, password: BUILT_IN_PASSWORD };
    await Promise.all([playDemo(`http://127.0.0.1:${server.port}`, login, stopping.signal), stopRequested]).finally(
      server.stop,
    );
  } finally {
    await rm(dataDir, { recursive: true, force: true });
  }
}
