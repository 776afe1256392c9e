import type { Logger } from "pino";
import type { Signal } from "../sending.ts";

/** Null says that signals may have been missed. */
export type SignalHandler = (payload: string | null) => void;

/** Carries signals between replicas. A signal is only a doorbell: what matters is stored, so losing one is a delay. */
export interface Broker {
  /** Resolves to a function that unsubscribes. */
  listen(channel: string, onSignal: SignalHandler): Promise<() => void>;
  /** Called after the commit, and never throws. Without it, a signal is a NOTIFY in its transaction. */
  publish?(signal: Signal): void;
  stop(): void;
}

/** Carries signals within this process. That is all that the embedded engine needs; the other brokers build on it. */
export class LocalBroker implements Broker {
  readonly #all = new Set<{ channel: string; onSignal: SignalHandler }>();
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  get channels(): string[] {
    return [...new Set([...this.#all].map(({ channel }) => channel))];
  }

  async listen(channel: string, onSignal: SignalHandler): Promise<() => void> {
    const subscriber = { channel, onSignal };
    this.#all.add(subscriber);
    return () => void this.#all.delete(subscriber);
  }

  stop(): void {
    this.#all.clear();
  }

  /** Handlers run inside a protocol parser or a commit, neither of which an exception may reach. */
  publish({ channel, payload }: { channel: string; payload: string | null }): void {
    for (const subscriber of this.#all) {
      try {
        if (subscriber.channel === channel) subscriber.onSignal(payload);
      } catch (err) {
        this.#log.error({ err, channel }, "A signal handler failed");
      }
    }
  }

  warnOfGap(): void {
    for (const channel of this.channels) this.publish({ channel, payload: null });
  }
}
