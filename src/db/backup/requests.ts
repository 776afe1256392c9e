import { randomUUID } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { addressFileOf } from "../embedded/holder.ts";
import { reasonOf } from "../errors.ts";
import type { Db } from "../tables.ts";
import { type DumpOptions, dump } from "./dump.ts";
import { writePrivately } from "./file.ts";
import { rowsIn } from "./format.ts";

// Only the server that has an embedded database open can read it. To get a backup, a command leaves an empty file
// with a random name in the data directory and tells the server the name, and the server fills the file. So only
// someone with access to the directory can ask, no data crosses the network, and the server never waits for a reader.

export const BACKUP_ROUTE = "/backup";

const PREFIX = "requested-backup-";
const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** Leaves word of where the server listens, for the command. */
export function recordAddress(dataDir: string, url: string): Promise<void> {
  return writeFile(addressFileOf(dataDir), `${url}\n`);
}

/** The server's side. Resolves to the number of rows, or to undefined when no such request waits. */
export async function fillRequest(
  db: Db,
  dataDir: string,
  id: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const file = join(dataDir, PREFIX + id);
  if (!/^[\da-f-]{36}$/.test(id) || !existsSync(file) || (await stat(file)).size > 0) return undefined;
  return rowsIn(await writePrivately(file, (output) => dump(db, output, { signal })));
}

/** The command's side. Copies the backup to `output`, and resolves to the number of rows. */
export async function requestBackup(dataDir: string, output: Writable, { signal }: DumpOptions): Promise<number> {
  const url = (await readFile(addressFileOf(dataDir), "utf8")).trim();
  const id = randomUUID();
  const file = join(dataDir, PREFIX + id);
  await writeFile(file, "", { flag: "wx", mode: 0o600 });
  try {
    const request = { method: "POST", body: JSON.stringify({ id }), signal };
    const response = await fetch(`${url}/api${BACKUP_ROUTE}`, request).catch((error) => {
      throw new Error(`the server at ${url} does not answer (${reasonOf(error.cause ?? error)})`);
    });
    const { data, error } = (await response.json()) as { data?: { rows: number }; error?: { message: string } };
    if (!data) throw new Error(`the server at ${url} answered "${error?.message}"`);
    await pipeline(createReadStream(file), output, { signal });
    return data.rows;
  } finally {
    await rm(file, { force: true });
  }
}

/** Removes what a command or a server that was killed has left behind. */
export async function removeAbandonedRequests(dataDir: string): Promise<void> {
  for (const name of (await readdir(dataDir)).filter((name) => name.startsWith(PREFIX))) {
    const file = join(dataDir, name);
    // One that is under way may be gone by now.
    const stats = await stat(file).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(file, { force: true });
  }
}
