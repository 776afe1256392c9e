import { type Migration, sql } from "kysely";

const TABLES = `
  create table kept_replies (
    "actorUuid" uuid not null references actors on delete cascade,
    id text not null,
    "companyUuid" uuid not null,
    json text not null,
    "createdAt" timestamptz not null default now(),
    primary key ("actorUuid", id)
  );
  create index on kept_replies ("createdAt");

  create table unread_parts (
    "actorUuid" uuid not null references actors on delete cascade,
    record text not null,
    field text not null,
    call text not null,
    "companyUuid" uuid not null,
    "createdAt" timestamptz not null default now(),
    primary key ("actorUuid", record, field, call)
  );
  create index on unread_parts ("createdAt");`;

export const replies: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
