import { maskCredentials } from "../db/external.ts";
import { BUILT_IN_PASSWORD } from "../features/accounts/built-in-password.ts";
import type { DefaultUser } from "../features/accounts/default-user.ts";
import { VERSION } from "../version.ts";
import type { Config } from "./config/config.ts";

interface Running {
  url: string;
  listening: string;
  /** With credentials masked. */
  database: string;
  login: DefaultUser;
  /** Replaces a locked password. */
  code: string | undefined;
}

export function loginNote({ email, builtInPassword, locked, generatedPassword }: DefaultUser): string {
  if (generatedPassword) return `${email} / ${generatedPassword}  (generated; shown only this once)`;
  if (!builtInPassword) return `${email} with your password`;
  const remark = locked
    ? "the built-in password; agent keys exist, so it only leads to the screen that replaces it"
    : "the built-in password; you replace it when you connect an agent";
  return `${email} / ${BUILT_IN_PASSWORD}  (${remark})`;
}

function codeNote(code: string | undefined): string {
  return code
    ? `${code}  (that screen asks for it; good for 24 hours)`
    : "shown only in a terminal. Start Chorus in one, or set DEFAULT_PASSWORD to a password of your own.";
}

function redisState({ redisUrl, database }: Config): string {
  if (!redisUrl) return "off";
  return "url" in database ? maskCredentials(redisUrl) : "off (the embedded database has no replicas)";
}

export function banner(config: Config, { url, listening, database, login, code }: Running): string {
  const lines = Object.entries({
    Open: url,
    MCP: `${url}/api/mcp`,
    Listening: listening,
    Data: config.dataDir,
    Database: database,
    Redis: redisState(config),
    "Sign in": loginNote(login),
    ...(login.locked && { Code: codeNote(code) }),
  }).map(([label, value]) => `  ${label.padEnd(11)}${value}`);

  return `\n  Chorus ${VERSION}\n\n${lines.join("\n")}\n\n`;
}
