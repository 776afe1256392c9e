import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { StartupError } from "../../startup-error.ts";
import { flushDirectory, flushFile } from "../flush.ts";
import { POSTGRES_MAJOR, TEMPLATE_FILE } from "./template.ts";

export function clusterDirOf(dataDir: string): string {
  return join(dataDir, "postgres");
}

/** Returns the directory of PostgreSQL's own files, which it creates on the first start. The caller holds the lock. */
export async function prepareCluster(dataDir: string): Promise<string> {
  const clusterDir = clusterDirOf(dataDir);
  if (!existsSync(clusterDir)) await createCluster(clusterDir);

  const major = (await readFile(join(clusterDir, "PG_VERSION"), "utf8")).trim();
  if (major !== POSTGRES_MAJOR) {
    throw new StartupError(
      `The database in ${dataDir} was written by PostgreSQL ${major}, and this Chorus embeds PostgreSQL ` +
        `${POSTGRES_MAJOR}. Nothing was changed. Run "chorus backup FILE" with the version that created it, ` +
        'then "chorus restore FILE" with this one and a new --data-dir.',
    );
  }
  return clusterDir;
}

/** The cluster gets its name only when all of it is on disk, so a start that is cut short leaves nothing that counts. */
async function createCluster(clusterDir: string): Promise<void> {
  if (!existsSync(TEMPLATE_FILE)) throw new StartupError(`${TEMPLATE_FILE} is missing. Run "npm run build".`);

  const draft = `${clusterDir}.partial`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });

  const { extract } = await import("tar");
  extract({ file: TEMPLATE_FILE, cwd: draft, sync: true, strict: true, preserveOwner: false });
  await flushTree(draft);

  await rename(draft, clusterDir);
  await flushDirectory(dirname(clusterDir));
}

/** A few files at a time: enough to share the disk's round trips, and well below any limit on open files. */
async function flushTree(directory: string): Promise<void> {
  const entries = (await readdir(directory, { withFileTypes: true })).values();
  async function flushRemaining(): Promise<void> {
    for (const entry of entries) {
      const path = join(directory, entry.name);
      await (entry.isDirectory() ? flushTree(path) : flushFile(path));
    }
  }
  await Promise.all(Array.from({ length: 4 }, flushRemaining));
  await flushDirectory(directory);
}
