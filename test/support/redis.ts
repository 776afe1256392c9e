import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { freePort } from "./ports.ts";
import { type Watched, watch } from "./processes.ts";
import { redisPath } from "./programs.ts";

/** A throwaway server on a free loopback port, with a password. It can be stopped and started again. */
export async function startRedis() {
  const [port, password] = [await freePort(), randomUUID()];
  let running: Watched;
  const redis = {
    url: `redis://default:${password}@127.0.0.1:${port}`,
    password,
    async start() {
      running = watch(spawn(redisPath, ["-"]));
      running.child.stdin.end(`port ${port}\nbind 127.0.0.1\nrequirepass ${password}\nsave ""\n`);
      await running.printed(/Ready to accept connections/);
    },
    stop: () => running.end("SIGKILL"),
  };
  await redis.start();
  return redis;
}
