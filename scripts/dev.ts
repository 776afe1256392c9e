// Runs the server from source, restarting it on each change, behind Vite's server for the web app.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { createServer } from "vite";
import { DEFAULT_PORT } from "../src/server/config/defaults.ts";
import { ensureTemplate } from "./template.ts";

const dotEnv = existsSync(".env") ? parseEnv(new TextDecoder().decode(readFileSync(".env"))) : {};
const env: NodeJS.ProcessEnv = { ...dotEnv, ...process.env };
env.PORT ||= String(DEFAULT_PORT);
env.CHORUS_DATA_DIR ||= ".dev-data";
env.LOG_LEVEL ||= "debug";

await ensureTemplate();

const vite = await createServer({
  configFile: "web/vite.config.ts",
  root: "web",
  clearScreen: false,
  // The Host header must stay the browser's: the server refuses a write whose Origin differs from it.
  server: { proxy: { "^/(api|skill)/": { target: `http://127.0.0.1:${env.PORT}`, changeOrigin: false } } },
});
await vite.listen();
const { origin } = new URL(vite.resolvedUrls?.local[0] ?? "");

const tsx = fileURLToPath(import.meta.resolve("tsx/cli"));
const server = spawn(process.execPath, [tsx, "watch", "--clear-screen=false", "src/cli/dev.ts", origin], {
  env,
  stdio: ["ignore", "inherit", "inherit"],
  // The watcher kills the server at a second signal, so it gets none from the terminal and only the first from here.
  detached: process.platform !== "win32",
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.killed || server.kill());

await once(server, "exit");
await vite.close();
