import { once } from "node:events";
import { readdirSync, readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signIn } from "../support/clients.ts";
import { scratchDir } from "../support/scratch.ts";
import { runChorus, spawnChorus } from "../support/server-process.ts";
import { projectNames, started } from "./helpers.ts";

test("after kill -9 in the middle of writes, every acknowledged write is there", async () => {
  let server = await started();
  const person = await signIn(server.url);
  const acknowledged: string[] = [];

  for (const round of [1, 2]) {
    const writers = Array.from({ length: 8 }, async (_, writer) => {
      for (let n = 0; ; n++) {
        const name = `round ${round}, writer ${writer}, write ${n}`;
        await person.api.createProject({ name });
        if (acknowledged.push(name) === round * 100) void server.kill();
      }
    });
    await Promise.allSettled(writers);
    expect(acknowledged.length).toBeGreaterThanOrEqual(round * 100);
    expect((await server.exited).code).not.toBe(0);

    server = await started(server.restart());
    expect(await projectNames(person)).toEqual(expect.arrayContaining(acknowledged));
  }
});

test("a second server on a data directory is refused by name, and the first carries on", async () => {
  const first = await started();

  const second = await runChorus({ args: ["--data-dir", first.dataDir] });

  expect(second.code).toBe(1);
  expect(second.output).toContain(`${first.dataDir} is in use by another Chorus (process ${first.child.pid} on `);
  const person = await signIn(first.url);
  await person.api.createProject({ name: "Still here" });
  expect(await projectNames(person)).toEqual(["Still here"]);
});

test("a first start that is killed while it unpacks leaves a directory that opens", async () => {
  const dataDir = scratchDir("data");
  const watcher = watch(dataDir);
  const first = spawnChorus({ args: ["-d", dataDir] });
  watcher.on("change", (_event, name) => String(name).startsWith("postgres") && first.child.kill("SIGKILL"));
  await first.exited;
  watcher.close();
  await once(watcher, "close");

  const second = await started({ args: ["-d", dataDir] });

  expect(await projectNames(await signIn(second.url))).toEqual([]);
});

async function spiedServer() {
  const folder = scratchDir("spy");
  const preload = JSON.stringify(join(import.meta.dirname, "fsync-spy.cjs"));
  const server = await started({ env: { FSYNC_SPY: folder, NODE_OPTIONS: `--require ${preload}` } });
  const wal = join(server.dataDir, "postgres/pg_wal");

  return {
    server,
    person: await signIn(server.url),
    failNextFlush: () => writeFileSync(join(folder, "fail"), ""),
    logFlushes() {
      const segments = readdirSync(wal).map((name) => String(statSync(join(wal, name)).ino));
      const flushed = readFileSync(join(folder, "flushed"), "utf8").split("\n");
      return flushed.filter((inode) => segments.includes(inode)).length;
    },
  };
}

test("the write-ahead log is flushed before each write is acknowledged", async () => {
  const { person, logFlushes } = await spiedServer();

  for (let n = 0; n < 10; n++) {
    const before = logFlushes();
    await person.api.createProject({ name: `Project ${n}` });
    expect(logFlushes()).toBeGreaterThan(before);
  }
});

test("a write that cannot be flushed is not acknowledged, and the server recovers by itself", async () => {
  const { server, person, failNextFlush } = await spiedServer();
  await person.api.createProject({ name: "Before" });

  // Should maintenance meet the failure first, the next write gets one of its own.
  await expect
    .poll(() => {
      failNextFlush();
      return person.api.createProject({ name: "Doubtful" }).catch((error) => error.status);
    })
    .toBe(503);

  await person.api.createProject({ name: "After" });
  expect(await projectNames(person)).toEqual(expect.arrayContaining(["Before", "After"]));
  expect(server.output()).toMatch(/PANIC: +could not fsync/);
});
