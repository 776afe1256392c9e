import { isIPv6 } from "node:net";
import { BUILT_IN_PASSWORD } from "../features/accounts/default-user.ts";
import { VERSION } from "../version.ts";
import type { Config } from "./config.ts";

interface Running {
  port: number;
  /** With credentials masked. */
  database: string;
  email: string;
  builtInPassword: boolean;
}

export function banner(config: Config, { port, database, email, builtInPassword }: Running): string {
  const address = `${isIPv6(config.hostname) ? `[${config.hostname}]` : config.hostname}:${port}`;
  const reachableAsLocalhost = ["127.0.0.1", "0.0.0.0", "::1", "::"].includes(config.hostname);
  const url = config.publicUrl?.origin ?? `http://${reachableAsLocalhost ? `localhost:${port}` : address}`;
  const password = builtInPassword
    ? `/ ${BUILT_IN_PASSWORD}  (the built-in password; set DEFAULT_PASSWORD to replace it)`
    : "with your password";

  const lines = Object.entries({
    Open: url,
    MCP: `${url}/api/mcp`,
    Listening: address,
    Data: config.dataDir,
    Database: database,
    Redis: "off",
    "Sign in": `${email} ${password}`,
  }).map(([label, value]) => `  ${label.padEnd(11)}${value}`);

  return `\n  Chorus ${VERSION}\n\n${lines.join("\n")}\n\n`;
}
