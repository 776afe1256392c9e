import pg from "pg";
import type { Logger } from "pino";
import { DatabaseUnavailableError, reasonOf } from "./errors.ts";

export type SignalHandler = (payload: string | null) => void;

interface Subscription {
  channel: string;
  onSignal: SignalHandler;
}

const RECONNECT_DELAY_MS = 500;

/** Holds LISTEN on the one connection of a pool, and takes it up again when that connection is replaced. */
export class Listener {
  readonly #pool: pg.Pool;
  readonly #log: Logger;
  readonly #subscriptions = new Set<Subscription>();
  #reconnect: NodeJS.Timeout | undefined;

  constructor(pool: pg.Pool, log: Logger) {
    this.#pool = pool;
    this.#log = log;
    pool.on("connect", (client) => {
      client.on("notification", ({ channel, payload = "" }) => {
        for (const subscription of this.#subscriptions) {
          if (subscription.channel === channel) this.#deliver(subscription, payload);
        }
      });
    });
    pool.on("remove", () => this.#reconnectSoon());
  }

  async listen(channel: string, onSignal: SignalHandler): Promise<() => void> {
    const subscription = { channel, onSignal };
    this.#subscriptions.add(subscription);
    try {
      await this.#listenTo([subscription]);
    } catch (error) {
      this.#subscriptions.delete(subscription);
      throw new DatabaseUnavailableError(error);
    }
    // Channels are few and fixed, so the connection simply goes on hearing one that nobody wants.
    return () => void this.#subscriptions.delete(subscription);
  }

  stop(): void {
    this.#subscriptions.clear();
    clearTimeout(this.#reconnect);
  }

  #reconnectSoon(): void {
    clearTimeout(this.#reconnect);
    if (this.#subscriptions.size === 0) return;
    this.#reconnect = setTimeout(async () => {
      try {
        await this.#listenTo([...this.#subscriptions]);
        for (const subscription of this.#subscriptions) this.#deliver(subscription, null);
      } catch (error) {
        this.#log.debug({ reason: reasonOf(error) }, "Still cannot listen for signals");
        this.#reconnectSoon();
      }
    }, RECONNECT_DELAY_MS);
  }

  async #listenTo(subscriptions: Subscription[]): Promise<void> {
    const channels = new Set(subscriptions.map(({ channel }) => channel));
    await this.#pool.query([...channels].map((channel) => `listen ${pg.escapeIdentifier(channel)};`).join(""));
  }

  /** Handlers run inside the protocol parser, which an exception would leave in the middle of a message. */
  #deliver({ channel, onSignal }: Subscription, payload: string | null): void {
    try {
      onSignal(payload);
    } catch (err) {
      this.#log.error({ err, channel }, "A signal handler failed");
    }
  }
}
