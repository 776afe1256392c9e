import { type Migration, sql } from "kysely";

export const hostKeys: Migration = {
  async up(db): Promise<void> {
    await sql`alter table hosts add "keyUuid" uuid references api_keys on delete set null`.execute(db);
  },
};
