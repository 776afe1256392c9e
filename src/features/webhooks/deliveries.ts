import { sql } from "kysely";
import { json, now, secondsFromNow, sub } from "../../db/sql.ts";
import type { Db, RowOf } from "../../db/tables.ts";
import { FORMATS } from "./formats.ts";
import type { Message } from "./messages.ts";
import type { Answer } from "./post.ts";

/** The queue of messages, which is also their log. Every replica takes from it, with no leader. */

export const TIMEOUT_SECONDS = 10;
/** If the server dies during a try, the next one follows after this long. */
const LEASE_SECONDS = TIMEOUT_SECONDS + 5;

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
/** The waits between tries. Together they outlast a night. */
const BACK_OFF = [5, 30, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR];
const LONGEST_PAUSE = HOUR;
const GONE = 410;

const KEPT_SECONDS = 14 * DAY;

/** Stores a message, as every try will send it. `db` is confined to the webhook's company. */
export async function enqueue(
  db: Db,
  { uuid: webhookUuid, format }: Pick<RowOf<"webhooks">, "uuid" | "format">,
  message: Message,
): Promise<void> {
  const { headers, body } = FORMATS[format].write(message);
  const [first] = message.items;
  const about = { kind: first?.kind ?? ("test" as const), title: first?.title, itemCount: message.items.length };
  await db
    .insertInto("webhook_deliveries")
    .values({ webhookUuid, ...about, headers: json(headers), body })
    .execute();
}

/** For a query over `webhooks`. */
export const deliveriesOfWebhook = sub
  .selectFrom("webhook_deliveries")
  .where("webhook_deliveries.webhookUuid", "=", sql.ref<string>("webhooks.uuid"));

/** For a query over `webhooks`. */
export const hasDueDelivery = sql<boolean>`(webhooks."heldUntil" <= now()
  and exists ${deliveriesOfWebhook.where("nextTryAt", "<=", now)})`;

/** Takes the webhook's oldest message that is due. Until it is settled, no replica takes another of this webhook's. */
export function takeDelivery(db: Db, webhookUuid: string) {
  return db.transaction().execute(async (tx) => {
    const webhook = await tx
      .updateTable("webhooks")
      .set({ heldUntil: secondsFromNow(LEASE_SECONDS) })
      .where("uuid", "=", webhookUuid)
      .where(hasDueDelivery)
      .returning(["url", "secret"])
      .executeTakeFirst();
    if (!webhook) return undefined;

    const oldest = tx
      .selectFrom("webhook_deliveries as due")
      .select("due.uuid")
      .where("due.webhookUuid", "=", webhookUuid)
      .where("due.nextTryAt", "<=", now)
      .orderBy("due.seq")
      .limit(1);
    const delivery = await tx
      .updateTable("webhook_deliveries")
      .set((eb) => ({ tries: eb("tries", "+", 1), lastTryAt: now }))
      .where("uuid", "=", oldest)
      .returning(["uuid", "webhookUuid", "kind", "headers", "body", "tries"])
      .executeTakeFirst();
    return delivery && { ...webhook, ...delivery };
  });
}

export type Taken = NonNullable<Awaited<ReturnType<typeof takeDelivery>>>;

/** Undefined when there is to be no other try. A test has one, since a person is waiting to see how it went. */
function secondsToNextTry({ kind, tries }: Taken, { httpStatus, problem }: Answer): number | undefined {
  return !problem || kind === "test" || httpStatus === GONE ? undefined : BACK_OFF[tries - 1];
}

/**
 * Ends a try, and frees its webhook. Without an answer, the try was cut short by a shutdown and the message stays due.
 * A try that has outlived its lease and been repeated changes nothing.
 */
export async function settleDelivery(db: Db, taken: Taken, answer: Answer | undefined): Promise<void> {
  const { uuid, webhookUuid, tries } = taken;
  const pause = Math.min(answer?.retryAfterSeconds ?? 0, LONGEST_PAUSE);
  await db.transaction().execute(async (tx) => {
    const thisTry = sub.selectFrom("webhook_deliveries").where((eb) => eb.and({ uuid, tries }));
    await tx.selectFrom("webhooks").select("uuid").where("uuid", "=", webhookUuid).forNoKeyUpdate().execute();
    const { numUpdatedRows } = await tx
      .updateTable("webhooks")
      .set({ heldUntil: secondsFromNow(pause) })
      .where("uuid", "=", webhookUuid)
      .where(sub.exists(thisTry))
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n || !answer) return;

    const { httpStatus, problem } = answer;
    const wait = secondsToNextTry(taken, answer);
    const next =
      wait === undefined
        ? ({ status: problem ? "failed" : "delivered", nextTryAt: null } as const)
        : { nextTryAt: secondsFromNow(Math.max(wait, pause)) };
    await tx
      .updateTable("webhook_deliveries")
      .set({ httpStatus, problem, ...next })
      .where("uuid", "=", uuid)
      .execute();
  });
}

/** Prunes every company's logs. A webhook's last message stays, so that Settings still says how it went. */
export async function forgetOldDeliveries(db: Db): Promise<void> {
  const newer = sub
    .selectFrom("webhook_deliveries as newer")
    .where("newer.webhookUuid", "=", sql.ref<string>("webhook_deliveries.webhookUuid"))
    .where("newer.seq", ">", sql.ref<number>("webhook_deliveries.seq"));
  await db
    .deleteFrom("webhook_deliveries")
    .where("status", "!=", "pending")
    .where("createdAt", "<", secondsFromNow(-KEPT_SECONDS))
    .where(sub.exists(newer))
    .execute();
}
