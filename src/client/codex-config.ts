import { join } from "node:path";

/** What the installer and the daemon read of Codex's `config.toml`. */
export interface CodexConfig {
  mcp_servers?: Record<string, Record<string, unknown>>;
}

export function codexHome({ home, env }: { home: string; env: NodeJS.ProcessEnv }): string {
  return env.CODEX_HOME || join(home, ".codex");
}
