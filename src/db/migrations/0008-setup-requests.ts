import { type Migration, sql } from "kysely";

const TABLES = `
  create table setup_requests (
    "tokenHash" text primary key,
    "codeHash" text not null unique,
    request jsonb not null,
    address text,
    state text not null default 'waiting' check (state in ('waiting', 'approved', 'denied')),
    "signInHash" text,
    "expiresAt" timestamptz not null
  );`;

export const setupRequests: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
