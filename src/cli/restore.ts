import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import { decodeBackup } from "../db/backup/format.ts";
import { restore as restoreInto } from "../db/backup/restore.ts";
import { type Database, openUnmigrated } from "../db/database.ts";
import { reasonOf } from "../db/errors.ts";
import { refuseNewer } from "../db/migrate.ts";
import { migrations } from "../db/migrations/index.ts";
import { readDatabaseLocation, type ServerFlags } from "../server/config/config.ts";
import { StartupError } from "../startup-error.ts";
import { log, STANDARD_STREAM } from "./backup-output.ts";
import { progress, say } from "./progress.ts";

/** `chorus restore FILE`. However it is ended, the transaction leaves the database full or empty. */
export async function restore(file: string, flags: ServerFlags): Promise<void> {
  const location = readDatabaseLocation(flags, process.env);
  let input: Readable | undefined;
  let database: Database | undefined;
  try {
    input = file === STANDARD_STREAM ? process.stdin : (await open(file)).createReadStream();
    const source = await decodeBackup(input);
    const { chorusVersion, createdAt, migrations: level } = source.manifest;
    // Before a data directory is made for it.
    refuseNewer("This backup", level, migrations);

    database = await openUnmigrated(location, log);
    const { leftOut } = await restoreInto(database.db, source, migrations, progress("Restoring"));
    for (const name of leftOut) say(`Left out the table ${JSON.stringify(name)}, which is no part of Chorus.`);
    say(`Restored the backup that Chorus ${chorusVersion} made at ${createdAt} into ${database.description}.`);
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(`Cannot restore ${file}: ${reasonOf(error)}. Nothing was restored.`);
  } finally {
    input?.destroy();
    await database?.close();
  }
}
