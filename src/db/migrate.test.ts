import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { engine, freshLocation, sharedDatabase, silentLog } from "../../test/support/database.ts";
import { openDatabase } from "./database.ts";
import { isDatabaseUnavailable } from "./errors.ts";
import { migrate } from "./migrate.ts";
import { migrations } from "./migrations/index.ts";

async function applied(db) {
  return (await sql`select name from chorus_migration order by name`.execute(db)).rows.map((row) => row.name);
}

test.runIf(engine === "postgres")("replicas that start together migrate once", async () => {
  const location = await freshLocation();
  const replicas = await Promise.all(Array.from({ length: 4 }, () => openDatabase(location, silentLog)));
  onTestFinished(() => Promise.all(replicas.map((replica) => replica.close())));

  expect(await applied(replicas[0].db)).toEqual(Object.keys(migrations));
});

test("a migration that fails leaves nothing behind", async () => {
  const { db } = await sharedDatabase();
  const broken = { up: (tx) => sql`create table half_made (id int); select 1 / 0`.execute(tx) };

  await expect(migrate(db, { ...migrations, "9999-broken": broken }, silentLog)).rejects.toThrow("division by zero");

  expect(await applied(db)).toEqual(Object.keys(migrations));
  expect((await sql`select to_regclass('half_made') as found`.execute(db)).rows).toEqual([{ found: null }]);
});

test("a migration that loses a deadlock starts over", async () => {
  const database = await openDatabase(await freshLocation(), silentLog);
  onTestFinished(() => database.close());
  let tries = 0;
  async function up(tx) {
    await sql`create table made_once (id int)`.execute(tx);
    if (++tries < 3) await sql`do $$ begin raise deadlock_detected; end $$`.execute(tx);
  }

  await migrate(database.db, { ...migrations, "9999-contended": { up } }, silentLog);
  expect([tries, (await applied(database.db)).at(-1)]).toEqual([3, "9999-contended"]);
});

test("a database from a newer Chorus is refused", async () => {
  const location = await freshLocation();
  const newer = await openDatabase(location, silentLog);
  await migrate(newer.db, { ...migrations, "9999-future": { up: async () => {} } }, silentLog);
  await newer.close();

  await expect(openDatabase(location, silentLog)).rejects.toThrow(/newer Chorus.*"9999-future".*Upgrade/);
});

test("closing finishes the work already accepted, and refuses more", async () => {
  const database = await openDatabase(await freshLocation(), silentLog);
  const select = () => sql`select ${1}::int as one`.execute(database.db);
  await database.listen("anything", () => {});

  const accepted = Array.from({ length: 30 }, select);
  await accepted[0];
  const closed = database.close();

  expect((await Promise.all(accepted)).map(({ rows }) => rows)).toEqual(Array(30).fill([{ one: 1 }]));
  await closed;
  await expect(select()).rejects.toSatisfy(isDatabaseUnavailable);
});
