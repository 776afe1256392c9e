import { type Migration, sql } from "kysely";

const TABLES = `
  alter table actors add "chosenNotifications" text[] not null default '{}';

  alter table proposals add "dueNotice" text;
  create index on proposals (uuid) where "dueNotice" is not null and status = 'pending';
  alter table tasks add "dueNotice" text;
  create index on tasks (uuid) where "dueNotice" is not null and status in ('open', 'to_verify');

  create index on notifications ("entityUuid") where "recipientType" = 'user';`;

/** What people were told before their notifications followed decisions and deletions. */
const STALE = `
  update notifications set "readAt" = coalesce("readAt", now()), "archivedAt" = now()
  where "recipientType" = 'user' and "archivedAt" is null and case "entityType"
    when 'idea' then not exists (select from ideas where uuid = "entityUuid")
    when 'proposal' then not exists (select from proposals where uuid = "entityUuid")
    when 'task' then not exists (select from tasks where uuid = "entityUuid")
    when 'document' then not exists (select from documents where uuid = "entityUuid")
  end;

  update notifications set "readAt" = now()
  where "recipientType" = 'user' and "readAt" is null and case action
    when 'elaboration_requested' then
      not exists (select from elaboration_rounds where "ideaUuid" = "entityUuid" and status = 'pending_answers')
    when 'proposal_submitted' then not exists (select from proposals where uuid = "entityUuid" and status = 'pending')
    when 'task_submitted_for_verify' then not exists (select from tasks where uuid = "entityUuid" and status = 'to_verify')
    when 'task_needs_human' then not exists (select from tasks where uuid = "entityUuid" and "needsHuman" is not null)
    when 'task_lease_lapsed' then not exists (select from tasks where uuid = "entityUuid" and status = 'open')
  end;`;

export const bell: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES + STALE).execute(db);
  },
};
