import { type Migration, sql } from "kysely";

const TABLES = `
  alter table actors add "chosenNotifications" text[] not null default '{}';

  alter table proposals add "dueNotice" text;
  create index on proposals (uuid) where "dueNotice" is not null and status = 'pending';
  alter table tasks add "dueNotice" text;
  create index on tasks (uuid) where "dueNotice" is not null and status in ('open', 'to_verify');

  create index on notifications ("entityUuid") where "recipientType" = 'user';`;

export const bell: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
  },
};
