import type pg from "pg";
import type { Logger } from "pino";
import { type Broker, Subscribers } from "./broker.ts";

/** For the embedded engine, which has no replicas. */
export function inProcessBroker(pool: pg.Pool, log: Logger): Broker {
  const subscribers = new Subscribers(log);
  // An engine that starts again may have died between a commit and its answer.
  pool.on("connect", () => subscribers.warnOfGap());
  return {
    listen: async (channel, onSignal) => subscribers.add(channel, onSignal),
    publish: (signal) => subscribers.deliver(signal),
    stop: () => subscribers.clear(),
  };
}
