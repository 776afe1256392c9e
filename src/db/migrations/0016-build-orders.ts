import { type Migration, sql } from "kysely";

const TABLES = `
  create table build_orders (
    uuid uuid primary key default gen_random_uuid(),
    seq bigint generated always as identity,
    "companyUuid" uuid not null,
    "createdAt" timestamptz not null default now(),
    "projectUuid" uuid not null references projects on delete cascade,
    "orderedBy" uuid not null references actors on delete cascade
  );
  create index on build_orders ("projectUuid");

  create table ordered_tasks (
    "taskUuid" uuid primary key references tasks on delete cascade,
    "companyUuid" uuid not null,
    "orderUuid" uuid not null references build_orders on delete cascade,
    "isSelected" boolean not null
  );
  create index on ordered_tasks ("orderUuid");

  alter table idea_budgets rename to budgets;
  alter table budgets drop constraint idea_budgets_pkey;
  alter table budgets
    alter "ideaUuid" drop not null,
    add unique ("ideaUuid"),
    add "orderUuid" uuid unique references build_orders on delete cascade;
  alter table budgets add "subjectUuid" uuid primary key generated always as (coalesce("ideaUuid", "orderUuid")) stored;`;

export const buildOrders: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
