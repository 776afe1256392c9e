import { type Migration, sql } from "kysely";

export const passwordCodes: Migration = {
  async up(db): Promise<void> {
    await sql`create table password_codes (hash text primary key, "expiresAt" timestamptz not null)`.execute(db);
  },
};
