import { type Migration, sql } from "kysely";

/** A host's report locks its turn, then its agent's settings, then tasks. The tables are altered in that order. */
const TABLES = `
  alter table turns
    add "costUsd" double precision,
    add "sessionUsage" json,
    add "heldUntil" timestamptz,
    add "settledAt" timestamptz,
    add "chainUuid" uuid;
  create index on turns ("chainUuid") where "chainUuid" is not null;
  update turns set "settledAt" = "endedAt";
  create index on turns ("companyUuid", "settledAt");
  create index on turns ("companyUuid", "heldUntil") where "heldUntil" is not null;

  alter table wake_settings
    add "dailyUsdBudget" double precision,
    add "spentUsd" double precision not null default 0;
  alter table tasks add question json, add "chainUuid" uuid, add "originUuid" uuid;
  create index on tasks ("originUuid") where "originUuid" is not null;
  create index on review_rounds ("companyUuid", "endedAt") where "mergedCommit" is not null;
  alter table proposals add "chainUuid" uuid;
  alter table conversations add continuations integer not null default 0, add "pauseCause" text;
  alter table wakes add "chainUuid" uuid;
  alter table hosts
    add "accountUuid" uuid,
    add "limitedUntil" timestamptz,
    add "limitDetail" text,
    add "limitsInARow" integer not null default 0;
  alter table users add "reportSeenAt" timestamptz;

  create table idea_budgets (
    "ideaUuid" uuid primary key references ideas on delete cascade,
    "companyUuid" uuid not null,
    usd double precision,
    tokens bigint,
    "spentUsd" double precision not null default 0,
    "spentTokens" bigint not null default 0
  );`;

export const night: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
