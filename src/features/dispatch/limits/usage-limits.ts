import { type Expression, type SqlBool, sql } from "kysely";
import { MODEL_KINDS } from "../../../contract/delivery.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { now, sub } from "../../../db/sql.ts";
import { isLimited } from "../hosts/availability.ts";
import { alertAgent, announce } from "../hosts/doorbell.ts";

/** A host whose client has met a usage limit starts no model until the limit is over. */

const FIRST_BACKOFF_SECONDS = 30;
const LONGEST_BACKOFF_SECONDS = 15 * 60;
/** No provider's limit lasts longer, but for a monthly one, which a try after a week does no harm to. */
const LONGEST_WAIT_SECONDS = 7 * 24 * 60 * 60;

/**
 * The turn's host, and those that share its account. A host's lock comes before its turn's, so both writes below are
 * made before the turn is locked.
 */
function hostsBehind({ db, caller }: Context, turnUuid: string, condition: Expression<SqlBool> = sql`true`) {
  const turn = sub
    .selectFrom("turns")
    .select("hostUuid")
    .where((eb) => eb.and({ uuid: turnUuid, status: "running" }))
    .where("kind", "in", MODEL_KINDS);
  const own = sub.selectFrom("hosts").where("agentUuid", "=", caller.uuid).where("uuid", "in", turn);
  const inOrder = sub
    .selectFrom("hosts")
    .select("uuid")
    .where((eb) => eb("uuid", "in", own.select("uuid")).or("accountUuid", "in", own.select("accountUuid")))
    .where(condition)
    .orderBy("uuid")
    .forNoKeyUpdate();
  return db.updateTable("hosts").where("uuid", "=", sql<string>`any(array${inOrder})`);
}

/**
 * Returns until when the turn's host is held. Turns that meet one limit side by side count as one. A time that the
 * provider names is stretched too once it has proved wrong often, so that "retry now" cannot make a busy loop.
 */
export async function holdHost(
  context: Context,
  turnUuid: string,
  detail: string | null,
  retryAfterSeconds: number | undefined,
): Promise<string | null> {
  const inARow = sql<number>`"limitsInARow" + (not ${isLimited})::int`;
  const first = retryAfterSeconds === undefined ? FIRST_BACKOFF_SECONDS : 1;
  const backoff = sql`least(${first} * 2 ^ least(${inARow} - 1, 20), ${sql.lit(LONGEST_BACKOFF_SECONDS)})`;
  const wait = sql`greatest(${backoff}, ${Math.min(retryAfterSeconds ?? 0, LONGEST_WAIT_SECONDS)})`;
  const held = await hostsBehind(context, turnUuid)
    .set({
      limitedUntil: sql`greatest("limitedUntil", now() + make_interval(secs => ${wait}))`,
      limitDetail: detail,
      limitsInARow: inARow,
    })
    .returning("limitedUntil")
    .executeTakeFirst();
  return held?.limitedUntil ?? null;
}

/** A turn has got through, so the next back-off starts short again. */
export function forgetLimits(context: Context, turnUuid: string): Promise<void> {
  const hosts = hostsBehind(context, turnUuid, sql`"limitsInARow" > 0 and not ${isLimited}`);
  return later(context.db, hosts.set({ limitsInARow: 0 }));
}

export async function endLimit(context: Context, uuid: string): Promise<void> {
  const over = context.db.updateTable("hosts").where("uuid", "=", uuid).where("limitedUntil", "<=", now);
  if (!(await over.set({ limitedUntil: null, limitDetail: null }).returning("uuid").executeTakeFirst())) return;
  announce(context);
  await alertAgent(context);
}
