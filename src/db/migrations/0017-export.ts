import { type Migration, sql } from "kysely";

/** An export reads a project's records in the order in which they were made. */
const INDEXES = `
  create index on tasks ("projectUuid", seq);
  create index on documents ("projectUuid", seq);`;

export const projectExport: Migration = {
  async up(db): Promise<void> {
    await sql.raw(INDEXES).execute(db);
  },
};
