import { Kysely } from "kysely";
import type { Logger } from "pino";
import { type Broker, LocalBroker } from "./brokers/broker.ts";
import { notifyBroker } from "./brokers/notify.ts";
import { dialectOn, QueueDriver } from "./driver.ts";
import type { Engine } from "./engine.ts";
import type { Tables } from "./tables.ts";

export interface Database {
  /**
   * Inside a transaction, query through the transaction. The embedded engine has one connection, so a query on `db`
   * waits for the transaction to end, and fails as busy if the transaction is in turn waiting for it.
   */
  db: Kysely<Tables>;
  /** Where the data is, with credentials masked. */
  description: string;
  /** Hears each `signal` on a channel, from any replica. */
  listen: Broker["listen"];
  /** Refuses new work, and finishes what was accepted. */
  close(): Promise<void>;
}

export async function connect(engine: Engine, redisUrl: string | undefined, log: Logger): Promise<Database> {
  const broker = await brokerFor(engine, redisUrl, log);
  const driver = new QueueDriver(engine.pool, broker);
  let closed: Promise<void> | undefined;
  return {
    db: new Kysely<Tables>({ dialect: dialectOn(driver) }),
    description: engine.description,
    listen: (channel, onSignal) => broker.listen(channel, onSignal),
    close() {
      // Not `db.destroy()`, which fails the queries that are still waiting.
      closed ??= driver.destroy().then(() => {
        broker.stop();
        return engine.close();
      });
      return closed;
    },
  };
}

async function brokerFor({ pool, listenPool }: Engine, redisUrl: string | undefined, log: Logger): Promise<Broker> {
  if (listenPool && redisUrl) return (await import("./brokers/redis.ts")).redisBroker(redisUrl, log);
  if (listenPool) return notifyBroker(listenPool, log);
  const local = new LocalBroker(log);
  // An embedded engine that starts again may have died between a commit and its answer.
  pool.on("connect", () => local.warnOfGap());
  return local;
}
