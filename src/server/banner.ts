import { isIPv6 } from "node:net";
import { maskCredentials } from "../db/external.ts";
import { BUILT_IN_PASSWORD } from "../features/accounts/default-user.ts";
import { VERSION } from "../version.ts";
import type { Config } from "./config.ts";

interface Running {
  port: number;
  /** With credentials masked. */
  database: string;
  email: string;
  builtInPassword: boolean;
  /** Only at the start that made it. */
  generatedPassword?: string;
}

export function loginNote({ email, builtInPassword, generatedPassword }: Omit<Running, "port" | "database">): string {
  if (generatedPassword) return `${email} / ${generatedPassword}  (generated; shown only this once)`;
  if (!builtInPassword) return `${email} with your password`;
  return `${email} / ${BUILT_IN_PASSWORD}  (the built-in password; set DEFAULT_PASSWORD to replace it)`;
}

function redisState({ redisUrl, database }: Config): string {
  if (!redisUrl) return "off";
  return "url" in database ? maskCredentials(redisUrl) : "off (the embedded database has no replicas)";
}

export function banner(config: Config, running: Running): string {
  const { port, database } = running;
  const address = `${isIPv6(config.hostname) ? `[${config.hostname}]` : config.hostname}:${port}`;
  const reachableAsLocalhost = ["127.0.0.1", "0.0.0.0", "::1", "::"].includes(config.hostname);
  const url =
    config.publicUrl?.origin ??
    `http://${reachableAsLocalhost ? `${config.localName ?? "localhost"}:${port}` : address}`;

  const lines = Object.entries({
    Open: url,
    MCP: `${url}/api/mcp`,
    Listening: address,
    Data: config.dataDir,
    Database: database,
    Redis: redisState(config),
    "Sign in": loginNote(running),
  }).map(([label, value]) => `  ${label.padEnd(11)}${value}`);

  return `\n  Chorus ${VERSION}\n\n${lines.join("\n")}\n\n`;
}
