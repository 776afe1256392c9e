import { once } from "node:events";
import { readdirSync, readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { signIn } from "../support/clients.ts";
import { scratchDir } from "../support/scratch.ts";
import { spawnChorus, startChorus } from "../support/server-process.ts";
import { projectNames, started } from "./helpers.ts";

async function killWhileUnpacking(dataDir: string): Promise<void> {
  const watcher = watch(dataDir);
  const first = spawnChorus({ args: ["-d", dataDir] });
  watcher.on("change", (_event, name) => String(name).startsWith("postgres") && first.child.kill("SIGKILL"));
  await first.exited;
  watcher.close();
  await once(watcher, "close");
}

test("after kill -9, in the first start or among writes, the directory opens with every acknowledged write", async () => {
  const dataDir = scratchDir("data");
  await killWhileUnpacking(dataDir);
  let server = await started({ args: ["-d", dataDir] });
  const person = await signIn(server.url);
  expect(await projectNames(person)).toEqual([]);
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

async function spiedServer() {
  const folder = scratchDir("spy");
  const preload = JSON.stringify(join(import.meta.dirname, "fsync-spy.cjs"));
  const server = await startChorus({ env: { FSYNC_SPY: folder, NODE_OPTIONS: `--require ${preload}` } });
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

describe("flushes", () => {
  let spied: Awaited<ReturnType<typeof spiedServer>>;
  beforeAll(async () => {
    spied = await spiedServer();
    return spied.server.stop;
  });

  test("the write-ahead log is flushed before each write is acknowledged", async () => {
    const { person, logFlushes } = spied;

    for (let n = 0; n < 10; n++) {
      const before = logFlushes();
      await person.api.createProject({ name: `Project ${n}` });
      expect(logFlushes()).toBeGreaterThan(before);
    }
  });

  test("a write that cannot be flushed is not acknowledged, and the server recovers by itself", async () => {
    const { server, person, failNextFlush } = spied;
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
});
