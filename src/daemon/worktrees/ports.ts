import { randomInt } from "node:crypto";
import { closeSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { tryLockFile } from "../../file-lock.ts";

/** Below the ports that a system hands out by itself. */
const FIRST_PORT = 20_000;
const BLOCKS = 1000;
const BLOCK_SIZE = 10;

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** Ten ports that are free, and that no other job of this user's daemons gets until `lock` is closed. */
export async function reservePorts(chorusHome: string): Promise<{ port: number; lock: number }> {
  const locks = join(chorusHome, "ports");
  mkdirSync(locks, { recursive: true, mode: 0o700 });
  const first = randomInt(BLOCKS);
  for (let tried = 0; tried < BLOCKS; tried++) {
    const port = FIRST_PORT + ((first + tried) % BLOCKS) * BLOCK_SIZE;
    const lock = tryLockFile(join(locks, `${port}.lock`));
    if (lock === undefined) continue;
    const free = await Promise.all(Array.from({ length: BLOCK_SIZE }, (_, offset) => isFree(port + offset)));
    if (free.every(Boolean)) return { port, lock };
    closeSync(lock);
  }
  throw new Error(`No ten ports in a row are free from ${FIRST_PORT} on. End the programs that listen there.`);
}
