import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { playDemo } from "../demo/stage.ts";
import { BUILT_IN_PASSWORD, DEFAULT_EMAIL } from "../features/accounts/default-user.ts";
import { readConfig } from "../server/config.ts";
import { startServer } from "../server/start.ts";
import { untilSignal } from "./signals.ts";

/** Long enough for a visitor to follow each step. */
const BEAT_MS = 1200;

/** `chorus demo`. It ignores the environment, so that it can never touch a real database. */
export async function demo({ port = "0", beat = BEAT_MS }: { port?: string; beat?: number }): Promise<void> {
  const stopping = new AbortController();
  const stopRequested = untilSignal().then(() => stopping.abort());
  const dataDir = await mkdtemp(join(tmpdir(), "chorus-demo-"));
  try {
    const config = readConfig({ port, dataDir }, { LOG_LEVEL: "warn" }, Boolean(process.stdout.isTTY));
    // Cookies ignore ports, so on localhost this sign-in would replace the one to the person's real server.
    const localName = "127.0.0.1";
    const server = await startServer({ ...config, localName });
    const url = `http://${localName}:${server.port}`;
    console.log(`  This is a demo. Open ${url} and clear your Inbox; Ctrl-C ends it and deletes its data.`);
    console.log("  In the project, the Workspace button shows the agents at work.\n");
    const login = { email: DEFAULT_EMAIL, password: BUILT_IN_PASSWORD };
    const playing = playDemo({ url, login, beatMs: beat, signal: stopping.signal });
    await Promise.all([playing, stopRequested]).finally(server.stop);
  } finally {
    await rm(dataDir, { recursive: true, force: true });
  }
}
