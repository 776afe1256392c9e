import { isDeepStrictEqual } from "node:util";
import { Hono } from "hono";
import { z } from "zod";
import type { Caller } from "../../core/caller.ts";
import { ChorusError } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { projectsNamed } from "../../core/record-keys.ts";
import { read } from "../../core/transaction.ts";
import { confineTo } from "../../db/tenant.ts";
import { findProject } from "../../features/projects/lookup.ts";
import { EventFeed, type Reader, startingPoint } from "../../features/streams/feed.ts";
import { changesView, notificationsView, type View } from "../../features/streams/views.ts";
import { callerOf, requireShownPerson } from "../auth/callers.ts";
import type { AppOptions, Env, Request } from "./exchange.ts";
import { EventStream } from "./sse.ts";

const KEEP_ALIVE_MS = 30_000;

export const resumeInput = z.object({
  lastEventId: z.string().optional().describe("For a client that cannot send Last-Event-ID."),
  person: z.string().optional().describe("For a client that cannot send X-Chorus-Person."),
});

export const changesInput = resumeInput.extend({
  projectUuid: uuidOf("Project").optional().describe("Only this project's."),
});

/** An id that we never sent is NaN, which leads to a reset. */
function lastSeenOf(c: Request): number | undefined {
  const id = c.req.header("last-event-id") || c.req.query("lastEventId");
  if (!id) return undefined;
  return /^\d+$/.test(id) ? Number(id) : Number.NaN;
}

export function streamRoutes(options: AppOptions): Hono<Env> {
  const { db } = options.database;
  const feed = new EventFeed(options.database, options.log);

  async function open(c: Request, caller: Caller, view: View): Promise<Response> {
    requireShownPerson(caller, c.req.query("person"));
    const { companyUuid } = caller;
    await feed.listen();
    const { cursor, reset } = await startingPoint(confineTo(companyUuid, db), lastSeenOf(c));
    const stream = new EventStream(c.req.raw);
    // A reset carries the id, so that a client cut off between the two frames is reset again.
    stream.send({ type: "ready" }, reset ? undefined : cursor);
    if (reset) stream.send({ type: "reset" }, cursor);

    async function endIfRightsChanged(): Promise<void> {
      const now = await callerOf(c, options).catch((error) => {
        if (!(error instanceof ChorusError)) throw error;
      });
      if (!isDeepStrictEqual(now?.permissions, caller.permissions)) stream.end();
    }

    const reader: Reader = {
      companyUuid,
      cursor,
      async onEvents(events) {
        // Some were pruned while this replica could not read them. Coming back, the client is told to refetch.
        if (events[0]?.position !== reader.cursor + 1) return stream.end();
        if (events.some(({ payload }) => payload.type === "change" && payload.entityUuid === caller.uuid))
          await endIfRightsChanged();
        for (const { position, frame } of await view.framesOf(events)) stream.send(frame, position);
      },
      onPresence(frame) {
        if (view.showsPresence(frame)) stream.send(frame);
      },
    };
    const timer = setInterval(() => {
      stream.keepAlive(reader.cursor);
      feed.catchUp(companyUuid);
      // A key that expires and a sign-out leave no event behind.
      endIfRightsChanged().catch(() => stream.end());
    }, KEEP_ALIVE_MS).unref();
    stream.onEnd(() => clearInterval(timer));
    stream.onEnd(feed.join(reader));
    return stream.response;
  }

  return new Hono<Env>()
    .get("/events", async (c) => {
      const caller = await callerOf(c, options);
      const filter = c.req.query("projectUuid");
      const [projectUuid] = filter ? await projectsNamed(confineTo(caller.companyUuid, db), [filter]) : [];
      if (projectUuid) await read({ db, caller }, (context) => findProject(context, projectUuid));
      return open(c, caller, changesView(caller, projectUuid));
    })
    .get("/events/notifications", async (c) => {
      const caller = await callerOf(c, options);
      return open(c, caller, notificationsView(caller, confineTo(caller.companyUuid, db)));
    });
}
