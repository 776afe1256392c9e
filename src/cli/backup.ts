import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Writable } from "node:stream";
import { type DumpOptions, dump } from "../db/backup/dump.ts";
import { writePrivately } from "../db/backup/file.ts";
import { rowsIn } from "../db/backup/format.ts";
import { requestBackup } from "../db/backup/requests.ts";
import { type Database, type DatabaseLocation, openUnmigrated } from "../db/database.ts";
import { clusterDirOf } from "../db/embedded/cluster.ts";
import { addressFileOf, DataDirInUseError } from "../db/embedded/holder.ts";
import { reasonOf } from "../db/errors.ts";
import { appliedMigrations } from "../db/migrate.ts";
import { readDatabaseLocation, type ServerFlags } from "../server/config/config.ts";
import { StartupError } from "../startup-error.ts";
import { log, STANDARD_STREAM } from "./backup-output.ts";
import { count, progress, say } from "./progress.ts";
import { stopRequest } from "./signals.ts";

/** `chorus backup FILE` */
export async function backup(file: string, flags: ServerFlags): Promise<void> {
  const location = readDatabaseLocation(flags, process.env);
  const { signal } = stopRequest();
  const options = { signal, onProgress: progress("Backing up") };
  const write = (output: Writable): Promise<number> => backUpTo(output, location, options);

  try {
    refuseUnfitTarget(file);
    const rows = await (file === STANDARD_STREAM ? write(process.stdout) : writePrivately(file, write));
    say(`Backed up ${count(rows)} rows to ${file === STANDARD_STREAM ? "standard output" : resolve(file)}.`);
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(`No backup was made: ${signal.aborted ? "it was interrupted" : reasonOf(error)}.`);
  }
}

function refuseUnfitTarget(file: string): void {
  if (file === STANDARD_STREAM) {
    if (process.stdout.isTTY) throw new StartupError("A backup is not text. Redirect the output, or name a file.");
  } else if (!existsSync(dirname(file))) {
    throw new StartupError(`There is no folder ${resolve(dirname(file))}. Create it, or name a file elsewhere.`);
  } else if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new StartupError(`${file} is not a file. Name a file to write, or - for standard output.`);
  }
}

async function backUpTo(output: Writable, location: DatabaseLocation, options: DumpOptions): Promise<number> {
  const dataDir = "dataDir" in location ? location.dataDir : undefined;
  if (dataDir && !existsSync(clusterDirOf(dataDir))) throw nothingIn(dataDir);

  let database: Database;
  try {
    database = await openUnmigrated(location, log, { signal: options.signal });
  } catch (error) {
    if (!(dataDir && error instanceof DataDirInUseError && existsSync(addressFileOf(dataDir)))) throw error;
    say(`The server that runs on ${dataDir} is making the backup.`);
    return requestBackup(dataDir, output, options);
  }

  try {
    if ((await appliedMigrations(database.db)).length === 0) throw nothingIn(database.description);
    say(`Reading ${database.description}.`);
    return rowsIn(await dump(database.db, output, options));
  } finally {
    await database.close();
  }
}

function nothingIn(place: string): StartupError {
  return new StartupError(
    `There is no Chorus data in ${place}. Give the --data-dir or DATABASE_URL that the server uses.`,
  );
}
