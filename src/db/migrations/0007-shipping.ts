import { type Migration, sql } from "kysely";

const TABLES = `
  alter table idea_branches add "shippedHead" text;`;

export const shipping: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
