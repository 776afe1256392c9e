import type { Logger } from "pino";
import type { Engine } from "./engine.ts";
import { createPool } from "./pool.ts";

const CONNECTIONS = 10;

export function openExternal(url: string, log: Logger): Engine {
  const config = {
    connectionString: url,
    fallback_application_name: "chorus",
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // A connection is worth keeping for its prepared statements.
    idleTimeoutMillis: 0,
  };
  const pool = createPool({ ...config, max: CONNECTIONS }, log);
  const listenPool = createPool({ ...config, max: 1 }, log);

  return {
    description: maskCredentials(url),
    pool,
    listenPool,
    async close() {
      await Promise.all([pool.end(), listenPool.end()]);
    },
  };
}

/** The query string goes too, as it can hold a password or the key of a certificate. */
export function maskCredentials(url: string): string {
  const { protocol, username, password, host, pathname } = new URL(url);
  return `${protocol}//${username || password ? "***@" : ""}${host}${pathname}`;
}
