import { Hono } from "hono";
import { HEARTBEAT_SECONDS, type HostFrame } from "../../contract/host-protocol.ts";
import { asUuid } from "../../core/fields.ts";
import { read } from "../../core/transaction.ts";
import { type Doorbell, HOSTS_CHANNEL } from "../../features/dispatch/hosts/doorbell.ts";
import { findHost } from "../../features/dispatch/hosts/host-registry.ts";
import type { Host } from "../../features/dispatch/jobs/job-kind.ts";
import { agentOf } from "../auth/callers.ts";
import type { AppOptions, Env } from "./exchange.ts";
import { EventStream } from "./sse.ts";

/** A host's stream is only a doorbell. Whatever it misses, its next call finds. */
export function hostRoutes(options: AppOptions): Hono<Env> {
  const { database } = options;

  return new Hono<Env>().get("/hosts/:hostUuid/events", async (c) => {
    async function admit(): Promise<Host> {
      const caller = await agentOf(c, options);
      return (await read({ db: database.db, caller }, (context) => findHost(context, asUuid(c.req.param("hostUuid")))))
        .result;
    }

    const { agentUuid, companyUuid, repositoryUuid } = await admit();
    const stream = new EventStream(c.req.raw);
    const send = (frame: HostFrame): void => stream.send(frame);

    const stopListening = await database.listen(HOSTS_CHANNEL, (payload) => {
      // Null says that signals may have been missed.
      const bell: Doorbell = payload === null ? { agentUuid } : JSON.parse(payload);
      const isMine =
        "agentUuid" in bell ? bell.agentUuid === agentUuid : repositoryUuid && bell.companyUuid === companyUuid;
      if (!isMine) return;
      send(bell.turnUuid ? { type: "report", turnUuid: bell.turnUuid } : { type: "wake" });
    });
    const timer = setInterval(() => {
      admit().then(
        () => send({ type: "ping" }),
        () => stream.end(),
      );
    }, HEARTBEAT_SECONDS * 1000).unref();
    stream.onEnd(() => {
      clearInterval(timer);
      stopListening();
    });
    send({ type: "ready" });
    return stream.response;
  });
}
