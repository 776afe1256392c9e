import { existsSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { type Logger, pino } from "pino";
import { type DumpOptions, dump } from "../db/backup/dump.ts";
import { writePrivately } from "../db/backup/file.ts";
import { decodeBackup, type OnProgress, rowsIn } from "../db/backup/format.ts";
import { requestBackup } from "../db/backup/requests.ts";
import { restore as restoreInto } from "../db/backup/restore.ts";
import { type Database, type DatabaseLocation, openUnmigrated } from "../db/database.ts";
import { clusterDirOf } from "../db/embedded/cluster.ts";
import { addressFileOf, DataDirInUseError } from "../db/embedded/holder.ts";
import { reasonOf } from "../db/errors.ts";
import { appliedMigrations, refuseNewer } from "../db/migrate.ts";
import { migrations } from "../db/migrations/index.ts";
import { readConfig, type ServerFlags } from "../server/config.ts";
import { StartupError } from "../startup-error.ts";
import { untilSignal } from "./signals.ts";

const STANDARD_STREAM = "-";

/** Warnings as plain lines. Like all that these commands say, they stay off standard output, which may be the backup. */
const log: Logger = pino({ level: "warn" }, { write: (line) => say(JSON.parse(line).msg) });

/** `chorus backup FILE` */
export async function backup(file: string, flags: ServerFlags): Promise<void> {
  const { database: location } = readConfig(flags, process.env, false);
  const stopping = new AbortController();
  void untilSignal().then(() => stopping.abort());
  const options = { signal: stopping.signal, onProgress: progress("Backing up") };
  const write = (output: Writable): Promise<number> => backUpTo(output, location, options);

  try {
    refuseUnfitTarget(file);
    const rows = await (file === STANDARD_STREAM ? write(process.stdout) : writePrivately(file, write));
    say(`Backed up ${count(rows)} rows to ${file === STANDARD_STREAM ? "standard output" : resolve(file)}.`);
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(`No backup was made: ${stopping.signal.aborted ? "it was interrupted" : reasonOf(error)}.`);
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

/** `chorus restore FILE`. However it is ended, the transaction leaves the database full or empty. */
export async function restore(file: string, flags: ServerFlags): Promise<void> {
  const { database: location } = readConfig(flags, process.env, false);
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

function say(line: string): void {
  console.error(line);
}

function count(rows: number): string {
  return rows.toLocaleString("en");
}

/** A terminal's line is rewritten as the work goes on; a log gets a line every few seconds. */
function progress(label: string): OnProgress {
  const { stderr } = process;
  const [intervalMs, ending] = stderr.isTTY ? [100, "\r"] : [5000, "\n"];
  let shownAt = performance.now();
  return (done, all) => {
    if (done < all && performance.now() - shownAt < intervalMs) return;
    shownAt = performance.now();
    const percent = Math.floor((100 * done) / all);
    stderr.write(`${label}: ${percent}% of ${count(all)} rows${done < all ? ending : "\n"}`);
  };
}
