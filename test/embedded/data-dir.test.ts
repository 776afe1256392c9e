import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { openDatabase } from "../../src/db/database.ts";
import { lockDataDir } from "../../src/db/embedded/lock.ts";
import { POSTGRES_MAJOR } from "../../src/db/embedded/template.ts";
import { sharedDatabase, silentLog } from "../support/database.ts";
import { scratchDir } from "../support/scratch.ts";

test("a directory has one holder at a time, and the refusal names both", async () => {
  const dataDir = scratchDir("data");
  const unlock = lockDataDir(dataDir);

  await expect(openDatabase({ dataDir }, silentLog)).rejects.toThrow(
    `${dataDir} is in use by another Chorus (process ${process.pid} on `,
  );

  unlock();
  lockDataDir(dataDir)();
});

test("a dead holder's process id, now some other program's, does not hold the lock", () => {
  const dataDir = scratchDir("data");
  writeFileSync(join(dataDir, "lock"), "");
  writeFileSync(join(dataDir, "lock-holder"), `process ${process.ppid} on this machine`);

  const unlock = lockDataDir(dataDir);
  expect(readFileSync(join(dataDir, "lock-holder"), "utf8")).toContain(`process ${process.pid} `);
  unlock();
});

test("PGlite is pinned to the PostgreSQL major that existing directories need", async () => {
  const { rows } = await sql`show server_version`.execute((await sharedDatabase()).db);

  expect(rows[0].server_version.split(".")[0]).toBe(POSTGRES_MAJOR);
  expect(manifest.dependencies["@electric-sql/pglite"]).toMatch(/^\d+\.\d+\.\d+$/);
});

test("a directory from another PostgreSQL major is refused untouched, and left unlocked", async () => {
  const dataDir = scratchDir("data");
  mkdirSync(join(dataDir, "postgres"));
  writeFileSync(join(dataDir, "postgres/PG_VERSION"), "17\n");

  await expect(openDatabase({ dataDir }, silentLog)).rejects.toThrow(/written by PostgreSQL 17.*embeds PostgreSQL 19/);

  expect(readdirSync(join(dataDir, "postgres"))).toEqual(["PG_VERSION"]);
  lockDataDir(dataDir)();
});

test("what a first start left half-made is replaced, in a folder that only its owner can read", async () => {
  const dataDir = join(scratchDir("data"), "with space", "数据");
  mkdirSync(join(dataDir, "postgres.partial/global"), { recursive: true });
  writeFileSync(join(dataDir, "postgres.partial/PG_VERSION"), POSTGRES_MAJOR);
  writeFileSync(join(dataDir, "postgres.partial/global/pg_control"), "cut short");

  const database = await openDatabase({ dataDir }, silentLog);
  await database.close();

  expect(readdirSync(dataDir).sort()).toEqual(["lock", "postgres"]);
  if (process.platform !== "win32") expect(statSync(join(dataDir, "postgres")).mode & 0o077).toBe(0);
});

test("a file in place of the directory is refused by name", async () => {
  const dataDir = join(scratchDir("data"), "file");
  writeFileSync(dataDir, "");

  await expect(openDatabase({ dataDir }, silentLog)).rejects.toThrow(`Cannot use ${dataDir} as the data directory`);
});
