import { maskCredentials } from "../db/external.ts";
import { BUILT_IN_PASSWORD } from "../features/accounts/default-user.ts";
import { VERSION } from "../version.ts";
import type { Config } from "./config.ts";

interface Login {
  email: string;
  builtInPassword: boolean;
  /** Only at the start that made it. */
  generatedPassword?: string;
}

interface Running {
  url: string;
  listening: string;
  /** With credentials masked. */
  database: string;
  login: Login;
}

export function loginNote({ email, builtInPassword, generatedPassword }: Login): string {
  if (generatedPassword) return `${email} / ${generatedPassword}  (generated; shown only this once)`;
  if (!builtInPassword) return `${email} with your password`;
  return `${email} / ${BUILT_IN_PASSWORD}  (the built-in password; set DEFAULT_PASSWORD to replace it)`;
}

function redisState({ redisUrl, database }: Config): string {
  if (!redisUrl) return "off";
  return "url" in database ? maskCredentials(redisUrl) : "off (the embedded database has no replicas)";
}

export function banner(config: Config, { url, listening, database, login }: Running): string {
  const lines = Object.entries({
    Open: url,
    MCP: `${url}/api/mcp`,
    Listening: listening,
    Data: config.dataDir,
    Database: database,
    Redis: redisState(config),
    "Sign in": loginNote(login),
  }).map(([label, value]) => `  ${label.padEnd(11)}${value}`);

  return `\n  Chorus ${VERSION}\n\n${lines.join("\n")}\n\n`;
}
