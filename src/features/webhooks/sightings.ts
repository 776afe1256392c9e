import { sql } from "kysely";
import { anyOf, insertAll } from "../../db/sql.ts";
import type { Db, RowOf } from "../../db/tables.ts";
import type { InboxItem } from "../inbox/inbox.ts";
import type { WaitingItem } from "./waiting-items.ts";

/** Which of the Inbox's items are news to a webhook, and when to tell them. `db` is confined to its company. */

/** An item is told once it has stayed this long, and no other has arrived in that time. */
const SETTLE_SECONDS = 5;
/** The same for work that only lacks a daemon, so that restarting one wakes nobody. */
const HOST_SETTLE_SECONDS = 60;
/** Items that keep arriving hold back a settled one for no longer than this. */
const BURST_SECONDS = 30;

type Webhook = Pick<RowOf<"webhooks">, "uuid" | "events">;

interface Sighting {
  isTold: boolean;
  ageSeconds: number;
}

export interface Changes {
  news: InboxItem[];
  gone: string[];
  /** By mark, whether it is told. Only those that are new or have changed. */
  seen: Map<string, boolean>;
}

function wantedBy({ events }: Webhook, items: WaitingItem[]): WaitingItem[] {
  return items.filter(({ item }) => !events || events.includes(item.kind));
}

function settleSecondsOf({ waitsBecause }: InboxItem): number {
  return waitsBecause === "no_daemon" || waitsBecause === "no_reviewer" ? HOST_SETTLE_SECONDS : SETTLE_SECONDS;
}

async function readSightings(db: Db, webhookUuid: string): Promise<Map<string, Sighting>> {
  const rows = await db
    .selectFrom("webhook_sightings")
    .select(["mark", "isTold", sql<number>`extract(epoch from now() - "seenAt")::float8`.as("ageSeconds")])
    .where("webhookUuid", "=", webhookUuid)
    .execute();
  return new Map(rows.map(({ mark, ...sighting }) => [mark, sighting]));
}

/** Compares the Inbox with what the webhook has seen. Undefined when there is nothing to store. */
export async function findChanges(db: Db, webhook: Webhook, inbox: WaitingItem[]): Promise<Changes | undefined> {
  const before = await readSightings(db, webhook.uuid);
  const present = wantedBy(webhook, inbox)
    .map((waiting) => {
      const sightings = waiting.marks.flatMap((mark) => before.get(mark) ?? []);
      const ageSeconds = Math.max(0, ...sightings.map((one) => one.ageSeconds));
      const secondsSettled = ageSeconds - settleSecondsOf(waiting.item);
      return { ...waiting, isTold: sightings.some((one) => one.isTold), ageSeconds, secondsSettled };
    })
    .filter(({ isTold, isLeftToAgents }) => isTold || !isLeftToAgents);

  const untold = present.filter(({ isTold }) => !isTold);
  const isBurstOver =
    untold.every(({ ageSeconds }) => ageSeconds >= SETTLE_SECONDS) ||
    untold.some(({ secondsSettled }) => secondsSettled >= BURST_SECONDS);
  const news = new Set(isBurstOver ? untold.filter(({ secondsSettled }) => secondsSettled >= 0) : []);

  const after = new Map(present.flatMap((one) => one.marks.map((mark) => [mark, one.isTold || news.has(one)])));
  const seen = new Map([...after].filter(([mark, isTold]) => before.get(mark)?.isTold !== isTold));
  const gone = [...before.keys()].filter((mark) => !after.has(mark));
  return seen.size + gone.length > 0 ? { news: [...news].map(({ item }) => item), gone, seen } : undefined;
}

export async function storeChanges(db: Db, webhookUuid: string, { gone, seen }: Changes): Promise<void> {
  await db
    .deleteFrom("webhook_sightings")
    .where("webhookUuid", "=", webhookUuid)
    .where("mark", "=", anyOf([...gone, ...seen.keys()]))
    .execute();
  await insertAll(
    db,
    "webhook_sightings",
    [...seen].map(([mark, isTold]) => ({ webhookUuid, mark, isTold })),
  );
}

/** What already waits when a webhook is made is no news. What an agent has yet to decide may become so. */
export function takeAsTold(db: Db, webhook: Webhook, inbox: WaitingItem[]): Promise<void> {
  const marks = wantedBy(webhook, inbox).flatMap(({ marks, isLeftToAgents }) => (isLeftToAgents ? [] : marks));
  return storeChanges(db, webhook.uuid, { news: [], gone: [], seen: new Map(marks.map((mark) => [mark, true])) });
}
