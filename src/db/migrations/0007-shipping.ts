import { type Migration, sql } from "kysely";

/** A host's call locks its host, its turn, and then a branch. The tables are altered in that order. */
const TABLES = `
  alter table hosts add "sharedBases" text[] not null default '{}';

  drop index one_running_turn;
  create unique index one_running_turn on turns ("conversationUuid")
    where status = 'running' and kind not in ('check', 'merge', 'ship');

  alter table idea_branches
    add "isShared" boolean not null default false,
    add "triedHead" text,
    add "triedBase" text,
    add "triedIn" text,
    add "triedClone" text,
    add "triedAt" timestamptz,
    add "isTrialDue" boolean not null default false,
    add trial json,
    add diff text,
    add problem text,
    add obstacle json,
    add "waitingSince" timestamptz,
    add "orderedHow" text,
    add "orderedHead" text,
    add "orderedBy" uuid references actors,
    add "pullRequest" json,
    add "answeredObjections" text[] not null default '{}',
    add "fixTaskUuids" uuid[] not null default '{}',
    add "mendTaskUuid" uuid,
    add "setAsideHead" text,
    add "shippedHead" text,
    add "mergedInClone" text,
    add "mergedIntoBase" text,
    add "shippedAt" timestamptz;
  update idea_branches set "shippedHead" = head, "shippedAt" = now() where clone is null and head is not null;`;

export const shipping: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
