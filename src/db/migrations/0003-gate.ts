import { type Migration, sql } from "kysely";

const COLUMNS = `
  alter table tasks add "loweredBy" uuid[] not null default '{}';

  alter table documents
    add "approvedIn" uuid references proposals on delete set null,
    add "draftUuid" text,
    add "approvedVersion" integer;
  create index on documents ("approvedIn") where "approvedIn" is not null;`;

/** An approval stored its documents and its activity in one transaction, and so with one time. */
const DOCUMENTS_OF_APPROVALS = `
  update documents set "approvedIn" = proposals.uuid, "approvedVersion" = 1
  from activities approval join proposals on proposals.uuid = approval."targetUuid"
  where approval.action = 'approved' and approval."createdAt" = documents."createdAt"
    and proposals."createdBy" = documents."createdBy";

  update documents set "draftUuid" = draft.uuid
  from document_drafts draft, document_versions first
  where draft."proposalUuid" = documents."approvedIn" and first."documentUuid" = documents.uuid and first.version = 1
    and (draft.type, draft.title, draft.content) = (documents.type, first.title, first.content);`;

/** Resuming a task that waited for a person's approval is that approval. */
const TASKS_THAT_A_PERSON_ALLOWED = `
  update tasks set "fromApproval" = true
  where uuid in (
    select "targetUuid" from activities where action = 'resumed' and value ->> 'reason' = 'approval_required');`;

export const gate: Migration = {
  async up(db): Promise<void> {
    await sql.raw(COLUMNS + DOCUMENTS_OF_APPROVALS + TASKS_THAT_A_PERSON_ALLOWED).execute(db);
  },
};
