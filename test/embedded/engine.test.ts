import { sql } from "kysely";
import { afterAll, expect, test, vi } from "vitest";
import { openDatabase } from "../../src/db/database.ts";
import { MAINTENANCE_INTERVAL_MS } from "../../src/db/embedded/maintenance.ts";
import { isDatabaseUnavailable } from "../../src/db/errors.ts";
import { signal } from "../../src/db/sending.ts";
import { freshLocation, silentLog } from "../support/database.ts";

// The maintenance timer is started on a fake clock, and so runs only when a test winds it.
vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
const database = await openDatabase(await freshLocation(), silentLog);
afterAll(async () => {
  await database.close();
  vi.useRealTimers();
});

async function first(query) {
  return (await query.execute(database.db)).rows[0];
}

test("timers fire while a statement runs", async () => {
  const order = [];
  const slow = first(sql`select count(*) from generate_series(1, 1000000)`).then(() => order.push("statement"));
  await new Promise((resolve) => setTimeout(resolve, 5));
  order.push("timer");
  await slow;

  expect(order).toEqual(["timer", "statement"]);
});

test("maintenance vacuums and analyzes a churned table, and checkpoints a grown log", async () => {
  await first(sql`
    create table churn as select n, repeat('x', 1500) as filler from generate_series(1, 12000) n;
    delete from churn where n > 100;
    select pg_stat_force_next_flush()`);
  const state = () =>
    first(sql`
      select pg_relation_size('churn') > 1e6 as bloated,
             exists (select from pg_stats where tablename = 'churn') as analyzed,
             (select pg_current_wal_insert_lsn() - redo_lsn > 1e6 from pg_control_checkpoint()) as "longLog"`);
  expect(await state()).toEqual({ bloated: true, analyzed: false, longLog: true });

  vi.advanceTimersByTime(MAINTENANCE_INTERVAL_MS);

  await expect.poll(state, { timeout: 30_000 }).toEqual({ bloated: false, analyzed: true, longLog: false });
});

test("an engine that crashes is replaced, with what was committed and nothing else", async () => {
  const heard = [];
  await database.listen("crash", (payload) => heard.push(payload));
  await first(sql`create table survivors as select 'committed' as name`);

  const crashing = database.db.transaction().execute(async (tx) => {
    await sql`insert into survivors values ('under way')`.execute(tx);
    // The JSON parser recurses out of sight of PostgreSQL's check on depth.
    await sql`select repeat('[', 20000000)::jsonb`.execute(tx);
  });
  const waiting = first(sql`select array_agg(name) as names from survivors`);

  await expect(crashing).rejects.toSatisfy(isDatabaseUnavailable);
  expect(await waiting).toEqual({ names: ["committed"] });
  await expect.poll(() => heard, { timeout: 30_000 }).toEqual([null]);
  await signal(database.db, "crash", "again");
  expect(heard).toEqual([null, "again"]);
});
