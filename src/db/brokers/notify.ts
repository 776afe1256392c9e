import pg from "pg";
import type { Logger } from "pino";
import { DatabaseUnavailableError, reasonOf } from "../errors.ts";
import { type Broker, LocalBroker } from "./broker.ts";

const RECONNECT_DELAY_MS = 500;

/** Holds LISTEN on the one connection of a pool, and takes it up again when that connection is replaced. */
export function notifyBroker(pool: pg.Pool, log: Logger): Broker {
  const local = new LocalBroker(log);
  let reconnect: NodeJS.Timeout | undefined;

  async function listenToAll(): Promise<void> {
    await pool.query(local.channels.map((channel) => `listen ${pg.escapeIdentifier(channel)};`).join(""));
  }

  function reconnectSoon(): void {
    clearTimeout(reconnect);
    if (local.channels.length === 0) return;
    reconnect = setTimeout(async () => {
      try {
        await listenToAll();
        local.warnOfGap();
      } catch (error) {
        log.debug({ reason: reasonOf(error) }, "Still cannot listen for signals");
        reconnectSoon();
      }
    }, RECONNECT_DELAY_MS);
  }

  pool.on("connect", (client) =>
    client.on("notification", ({ channel, payload = "" }) => local.publish({ channel, payload })),
  );
  pool.on("remove", reconnectSoon);

  return {
    async listen(channel, onSignal) {
      // Channels are few and fixed, so the connection simply goes on hearing one that nobody wants.
      const unsubscribe = await local.listen(channel, onSignal);
      await listenToAll().catch((error) => {
        unsubscribe();
        throw new DatabaseUnavailableError(error);
      });
      return unsubscribe;
    },
    stop() {
      local.stop();
      clearTimeout(reconnect);
    },
  };
}
