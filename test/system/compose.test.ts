import { execFileSync, spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { readConfig } from "../../src/server/config/config.ts";
import { freePort } from "../support/ports.ts";
import { watch } from "../support/processes.ts";
import { composePath, redisPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";

/** What `docker compose config` makes of a file, with no .env and no variables but these. It needs no engine. */
function resolved(file: string, variables = {}) {
  const none = join(scratchDir("compose"), "env");
  writeFileSync(none, "");
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...variables };
  const text = execFileSync(composePath, ["--env-file", none, "--file", file, "config"], { env, encoding: "utf8" });
  return parse(text.replaceAll("$$", "$"));
}

describe.skipIf(!composePath)("Docker Compose", () => {
  test("the local file is one service on the embedded database, which needs no variable", () => {
    const { services, volumes } = resolved("docker-compose.local.yml");

    expect([Object.keys(services), Object.keys(volumes)]).toEqual([["app"], ["chorus-local-data"]]);
    expect(JSON.stringify(services.app.volumes)).toMatch(/chorus-local-data.*\/app\/data/);
    expect(JSON.stringify(services.app.ports)).toMatch(/127\.0\.0\.1.*8637/);
    expect(readConfig({}, services.app.environment, false)).toMatchObject({
      database: { dataDir: expect.any(String) },
      redisUrl: undefined,
      defaultUser: { password: undefined },
    });
  });

  test("the full file gives the app the passwords of its unpublished stores, and waits for their health", () => {
    const variables = { DB_PASSWORD: "d/b", REDIS_PASSWORD: "re dis", DEFAULT_PASSWORD: "ours" };
    const { app, db, redis } = resolved("docker-compose.yml", variables).services;

    expect(readConfig({}, app.environment, false)).toMatchObject({
      database: { url: "postgres://chorus:d%2Fb@db:5432/chorus" },
      redisUrl: "redis://default:re%20dis@redis:6379",
      defaultUser: { password: "ours" },
    });
    expect(db.environment).toEqual({ POSTGRES_USER: "chorus", POSTGRES_PASSWORD: "d/b", POSTGRES_DB: "chorus" });
    const healthy = { condition: "service_healthy" };
    expect(app.depends_on).toMatchObject({ db: healthy, redis: healthy });
    for (const store of [db, redis]) expect([store.ports, store.volumes.length]).toEqual([undefined, 1]);
  });

  test.skipIf(!redisPath || process.platform !== "linux")(
    "its Redis takes only its password, and is then healthy",
    async () => {
      const { command, environment, healthcheck } = resolved("docker-compose.yml", { REDIS_PASSWORD: `a "b' c` })
        .services.redis;
      const [home, port] = [scratchDir("redis"), await freePort()];
      // The image's entry point only drops root. This one also keeps to a port of the test's own.
      const entryPoint = `#!/bin/sh\nexec "$@" --bind 127.0.0.1 --port ${port}\n`;
      writeFileSync(join(home, "docker-entrypoint.sh"), entryPoint, { mode: 0o755 });
      const PATH = home + delimiter + process.env.PATH;
      const redis = watch(spawn(command[0], command.slice(1), { cwd: home, env: { PATH, ...environment } }));
      onTestFinished(() => redis.end("SIGKILL"));
      await redis.printed(/Ready to accept connections/);

      const check = healthcheck.test[1].replace("redis-cli", `redis-cli -p ${port}`);
      const isHealthy = (env) => spawnSync("sh", ["-c", check], { env: { PATH, ...env } }).status === 0;
      expect([environment, {}, { REDISCLI_AUTH: "chorus" }].map(isHealthy)).toEqual([true, false, false]);
    },
  );
});
