import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { playDemo } from "../demo/stage.ts";
import { readConfig } from "../server/config/config.ts";
import { directUrlOf } from "../server/http/address.ts";
import { startServer } from "../server/start.ts";
import { stopRequest } from "./signals.ts";

/** Long enough for a visitor to follow each step. */
const BEAT_MS = 1200;

/** `chorus demo`. It ignores the environment, so that it can never touch a real database. */
export async function demo({ port = "0", beat = BEAT_MS }: { port?: string; beat?: number }): Promise<void> {
  const { requested, signal } = stopRequest();
  const dataDir = await mkdtemp(join(tmpdir(), "chorus-demo-"));
  try {
    // A real agent can be connected to the demo, so its password must not be one that the agent knows.
    const env = { LOG_LEVEL: "warn", CHORUS_GENERATE_PASSWORD: "true" };
    const config = readConfig({ port, dataDir }, env, Boolean(process.stdout.isTTY));
    // Cookies ignore ports, so on localhost this sign-in would replace the one to the person's real server.
    const { url, defaultUser, stop } = await startServer(config, { urlOf: directUrlOf });
    console.log(`  This is a demo. Open ${url}, sign in with the password above, and clear your Inbox.`);
    console.log("  In the project, the Workspace button shows the agents at work. Ctrl-C deletes it all.\n");
    const login = { email: defaultUser.email, password: defaultUser.generatedPassword ?? "" };
    const playing = playDemo({ url, login, beatMs: beat, signal });
    await Promise.all([playing, requested]).finally(stop);
  } finally {
    await rm(dataDir, { recursive: true, force: true });
  }
}
