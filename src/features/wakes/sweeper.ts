import { sql } from "kysely";
import type { Logger } from "pino";
import { ChorusError } from "../../core/errors.ts";
import { hasHadHost, ring } from "../../core/hosting.ts";
import type { Context } from "../../core/operation.ts";
import { write } from "../../core/transaction.ts";
import { type Chore, startChore } from "../../db/chore.ts";
import type { Database } from "../../db/database.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { UNHEARD_SECONDS } from "./protocol.ts";
import { announce, askToStop, finishTurn, lockTurn } from "./turns.ts";
import { causeStands } from "./waiting.ts";

const INTERVAL_MS = 5000;
/** A longer pause between two sweeps means that the database was away or the machine asleep. */
const OUTAGE_MS = 20_000;
const PRUNE_INTERVAL_MS = 60 * 60 * 1000;
const FORGOTTEN_SECONDS = 7 * 24 * 60 * 60;

const AGENT = ["actors.type", "actors.uuid", "actors.name", "actors.companyUuid", "actors.ownerUuid"] as const;
const longAgo = secondsFromNow(-UNHEARD_SECONDS);

async function judgeTurn(context: Context, uuid: string): Promise<void> {
  const turn = await lockTurn(context, uuid);
  if (turn.status !== "running") return;
  // A host that was told to stop a turn, and goes on reporting, counts as unheard from then on.
  const silentFor = Date.parse(turn.now) - Date.parse(turn.stopAskedAt ?? turn.heardAt);
  if (silentFor >= UNHEARD_SECONDS * 1000) await finishTurn(context, turn, turn.reason ?? "host_lost");
  else if (!turn.reason && turn.deadline <= turn.now) {
    await askToStop(context, turn, "time_limit");
    announce(context);
  }
}

async function judgeHost(context: Context, uuid: string): Promise<void> {
  const { db, caller } = context;
  const silent = db.updateTable("hosts").set({ status: "offline" }).where("heardAt", "<=", longAgo);
  const gone = silent.where((eb) => eb.and({ uuid, status: "online" })).returning("uuid");
  if (!(await gone.executeTakeFirst())) return;
  announce(context);
  await ring(db, { agentUuid: caller.uuid });
}

/**
 * Ends lost turns, stops those past their time limit, and marks silent hosts offline. Every replica does this, with no
 * leader: each one is judged again under its lock. One that fails stops no other, and its error is returned.
 */
export async function sweepTurns(db: Db): Promise<unknown[]> {
  const turns = await db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .innerJoin("actors", "actors.uuid", "conversations.agentUuid")
    .select(["turns.uuid as overdue", ...AGENT])
    .where("status", "=", sql.lit("running"))
    .where((eb) =>
      eb.or([
        eb(eb.fn.coalesce("stopAskedAt", "heardAt"), "<=", longAgo),
        eb("deadline", "<=", now).and("reason", "is", null),
      ]),
    )
    .execute();
  const hosts = await db
    .selectFrom("hosts")
    .innerJoin("actors", "actors.uuid", "hosts.agentUuid")
    .select(["hosts.uuid as overdue", ...AGENT])
    .where("status", "=", "online")
    .where("heardAt", "<=", longAgo)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb
            .selectFrom("turns")
            .whereRef("hostUuid", "=", "hosts.uuid")
            .where("turns.status", "=", "running")
            .where("turns.heardAt", ">", longAgo),
        ),
      ),
    )
    .execute();

  const failures: unknown[] = [];
  for (const [judge, rows] of [
    [judgeHost, hosts],
    [judgeTurn, turns],
  ] as const) {
    for (const { overdue, ...agent } of rows) {
      const caller = { ...agent, permissions: [], isAdmin: false };
      await write({ db, caller }, (context) => judge(context, overdue)).catch((error) => {
        if (!(error instanceof ChorusError && error.code === "NOT_FOUND")) failures.push(error);
      });
    }
  }
  return failures;
}

/** No host could be heard while no server answered, so each gets its full time again. */
export async function grantHostsGrace(db: Db): Promise<void> {
  await db.updateTable("hosts").set({ heardAt: now }).where("status", "=", "online").execute();
  await db
    .updateTable("turns")
    .set((eb) => ({ heardAt: now, stopAskedAt: eb.case().when("stopAskedAt", "is not", null).then(now).end() }))
    .where("status", "=", "running")
    .execute();
}

/** Deletes wakes that will never run, and hosts that are long gone. */
export async function pruneWakes(db: Db): Promise<void> {
  const forgotten = secondsFromNow(-FORGOTTEN_SECONDS);
  await db
    .deleteFrom("wakes")
    .where((eb) =>
      eb.or([
        eb.not(causeStands),
        eb("agentUuid", "in", eb.selectFrom("actors").select("actors.uuid").where("removedAt", "is not", null)),
        eb("createdAt", "<", forgotten)
          .and("action", "!=", "instruction")
          .and(eb.not(hasHadHost(eb.ref("wakes.agentUuid")))),
      ]),
    )
    .execute();
  await db.deleteFrom("hosts").where("status", "!=", "online").where("heardAt", "<", forgotten).execute();
}

export function startTurnSweeper({ db }: Database, log: Logger): Chore {
  let heardUntil = 0;
  const chores = [
    startChore("prune wakes", PRUNE_INTERVAL_MS, log, () => pruneWakes(db)),
    startChore("sweep turns", INTERVAL_MS, log, async () => {
      if (Date.now() - heardUntil > OUTAGE_MS) await grantHostsGrace(db);
      for (const err of await sweepTurns(db)) log.error({ module: "sweeper", err }, "Could not end a lost turn.");
      heardUntil = Date.now();
    }),
  ];
  return { stop: async () => void (await Promise.all(chores.map((chore) => chore.stop()))) };
}
