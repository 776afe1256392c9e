import { sql } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import { INBOX_KINDS } from "../../contract/vocabulary.ts";
import { WEBHOOK_FORMATS } from "../../contract/webhooks.ts";
import { conflict, findOne, invalid } from "../../core/errors.ts";
import { listOf, otherwise, uuidOf, webUrl } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { countRows, mapRows, paged, pageOf } from "../../core/paging.ts";
import { signal } from "../../db/sending.ts";
import { isoTime } from "../../db/sql.ts";
import { AddressRefused, resolvePermitted } from "./address-guard.ts";
import { WEBHOOKS_CHANNEL } from "./courier.ts";
import { deliveriesOfWebhook, enqueue } from "./deliveries.ts";
import { inboxUrl } from "./messages.ts";
import { takeAsTold } from "./sightings.ts";
import { newSecret } from "./signature.ts";
import { readWaitingItems } from "./waiting-items.ts";

const MAX_WEBHOOKS = 10;
const LOOKUP_MS = 5000;
/** A shorter path, such as an ntfy topic, could be guessed from its end. */
const LONG_PATH = 24;

const webhookUuid = uuidOf("Webhook");

/** Enough for its owner to recognise it, and too little to post to it. */
function abridged(url: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}/…${pathname.length >= LONG_PATH ? pathname.slice(-4) : ""}`;
}

function present<Row extends { url: string }>(webhook: Row): Row {
  return { ...webhook, url: abridged(webhook.url) };
}

const SHOWN = ["uuid", "url", "format", "events", "createdAt"] as const;

/** For a query over `webhook_deliveries` and `webhooks`. */
const LOGGED = [
  "webhook_deliveries.uuid",
  "kind",
  "title",
  "itemCount",
  "status",
  "tries",
  "httpStatus",
  "problem",
  isoTime(sql.ref<string>("webhook_deliveries.createdAt")).as("createdAt"),
  isoTime(sql.ref<string | null>("lastTryAt")).as("lastTryAt"),
  isoTime(sql<string | null>`(case when status = 'pending' then greatest("nextTryAt", "heldUntil") end)`).as(
    "nextTryAt",
  ),
] as const;

function ownWebhooks({ db, caller }: Context) {
  return db.selectFrom("webhooks").where("userUuid", "=", caller.uuid);
}

function logOf(context: Context, uuid: string) {
  return ownWebhooks(context)
    .innerJoin("webhook_deliveries", "webhook_deliveries.webhookUuid", "webhooks.uuid")
    .select(LOGGED)
    .where("webhooks.uuid", "=", uuid);
}

export const createWebhook = operation({
  route: "POST /webhooks",
  description:
    "Send what enters your Inbox from now on to a URL. For the format standard, the reply is the only time that the signing secret is shown. A private address is refused unless the server's CHORUS_WEBHOOK_ALLOW lists it.",
  permission: "people",
  effect: "write",
  secret: { withdraw: ({ db }, uuid) => db.deleteFrom("webhooks").where("uuid", "=", uuid).execute() },
  input: z.object({
    url: webUrl.refine(
      (url) => URL.canParse(url) && !/\s/.test(url),
      otherwise({ id: "not_a_web_address" }, "must be a whole URL, with no space in it"),
    ),
    format: z.enum(WEBHOOK_FORMATS),
    events: listOf(z.enum(INBOX_KINDS), 100)
      .min(1)
      .optional()
      .describe("The kinds of Inbox item to send. Without it, all of them."),
  }),
  async vet({ url, format }, { settings, warn }) {
    const parsed = new URL(url);
    if (format === "ntfy" && parsed.pathname === "/")
      throw invalid(
        { id: "no_ntfy_topic", field: "url" },
        "An ntfy URL ends in its topic, as https://ntfy.sh/my-topic does. Add the topic.",
      );
    await resolvePermitted(parsed, settings.webhookAllow, AbortSignal.timeout(LOOKUP_MS)).catch((error) => {
      if (error instanceof AddressRefused)
        throw invalid({ id: "address_not_public", field: "url", host: error.host }, error.message);
      warn(
        { id: "host_not_found", host: parsed.hostname },
        `The server cannot find ${parsed.hostname} at the moment. Check the URL, and send a test.`,
      );
    });
  },
  async run(context, { url, format, events }) {
    const { db, caller } = context;
    if ((await countRows(ownWebhooks(context))) >= MAX_WEBHOOKS)
      throw conflict(
        { id: "too_many_webhooks", limit: MAX_WEBHOOKS },
        `You have ${MAX_WEBHOOKS} webhooks, which is the limit. Delete one first.`,
      );
    const secret = format === "standard" ? newSecret() : null;
    const webhook = await db
      .insertInto("webhooks")
      .values({ userUuid: caller.uuid, url: new URL(url).href, format, events: events && distinct(events), secret })
      .returning(SHOWN)
      .executeTakeFirstOrThrow();
    await takeAsTold(db, webhook, await readWaitingItems(context));
    await signal(db, WEBHOOKS_CHANNEL, "");
    return { ...present(webhook), secret };
  },
});

export const listWebhooks = operation({
  route: "GET /webhooks",
  description:
    "Your webhooks, each with its last message and the origin that its links lead to. Their URLs are abridged.",
  permission: "people",
  effect: "read",
  input: z.object(paged),
  list: "webhooks",
  async run(context, paging) {
    const last = deliveriesOfWebhook.select(LOGGED).orderBy("webhook_deliveries.seq", "desc").limit(1);
    const webhooks = ownWebhooks(context).select(SHOWN).select(jsonObjectFrom(last).as("lastDelivery")).orderBy("seq");
    return mapRows(await pageOf(webhooks, paging), (row) => ({ ...present(row), linksTo: context.settings.origin }));
  },
});

export const deleteWebhook = operation({
  route: "DELETE /webhooks/:webhookUuid",
  description: "Delete your webhook, with its log and the messages that it has not delivered.",
  permission: "people",
  effect: "destroy",
  input: z.object({ webhookUuid }),
  run: ({ db, caller }, { webhookUuid: uuid }) =>
    findOne(
      db
        .deleteFrom("webhooks")
        .where((eb) => eb.and({ uuid, userUuid: caller.uuid }))
        .returning("uuid"),
      "Webhook",
    ),
});

export const testWebhook = operation({
  route: "POST /webhooks/:webhookUuid/test",
  description: "Queue a test message, unless one is waiting. It is tried once, and the webhook's log says how it went.",
  permission: "people",
  effect: "write",
  input: z.object({ webhookUuid }),
  async run(context, { webhookUuid: uuid }) {
    const own = ownWebhooks(context).select(["uuid", "format"]).where("uuid", "=", uuid);
    const webhook = await findOne(own.forNoKeyUpdate(), "Webhook");
    const waiting = logOf(context, uuid).where("kind", "=", "test").where("status", "=", "pending");
    if (!(await waiting.executeTakeFirst()))
      await enqueue(context.db, webhook, { items: [], inboxUrl: inboxUrl(context.settings.origin) });
    return waiting.executeTakeFirstOrThrow();
  },
});

export const listWebhookDeliveries = operation({
  route: "GET /webhooks/:webhookUuid/deliveries",
  description:
    "Your webhook's messages of the last 14 days, newest first, with how each went and when it is tried next.",
  permission: "people",
  effect: "read",
  input: z.object({ webhookUuid, ...paged }),
  list: "deliveries",
  async run(context, { webhookUuid: uuid, ...paging }) {
    await findOne(ownWebhooks(context).select("uuid").where("uuid", "=", uuid), "Webhook");
    return pageOf(logOf(context, uuid).orderBy("webhook_deliveries.seq", "desc"), paging);
  },
});
