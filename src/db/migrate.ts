import { type Kysely, type Migration, Migrator } from "kysely";
import type { Logger } from "pino";
import { StartupError } from "../startup-error.ts";
import { VERSION } from "../version.ts";
import { reasonOf } from "./errors.ts";

const UNKNOWN_MIGRATION = /previously executed migration (\S+) is missing/;

/** Applies what is pending in one transaction, under a lock, so that replicas that start together migrate once. */
export async function migrate<DB>(db: Kysely<DB>, migrations: Record<string, Migration>, log: Logger): Promise<void> {
  const { error, results = [] } = await new Migrator({
    db,
    provider: { getMigrations: async () => migrations },
    migrationTableName: "chorus_migration",
    migrationLockTableName: "chorus_migration_lock",
  }).migrateToLatest();

  if (error) {
    const [, unknown] = UNKNOWN_MIGRATION.exec(reasonOf(error)) ?? [];
    if (!unknown) throw error;
    throw new StartupError(
      `This database belongs to a newer Chorus: version ${VERSION} does not know its migration "${unknown}". ` +
        "Nothing was changed. Upgrade Chorus to open it.",
    );
  }
  if (results.length > 0) log.info({ migrations: results.map((result) => result.migrationName) }, "Migrated");
}
