import { type Migration, sql } from "kysely";

/** A host may name its client's model, and may stand in for another host that has met a usage limit. */
const COLUMNS = `
  alter table hosts add model text, add "standsInFor" text[] not null default '{}';
  alter table turns add model text;`;

export const models: Migration = {
  async up(db): Promise<void> {
    await sql.raw(COLUMNS).execute(db);
  },
};
