import { type Kysely, type Migration, sql } from "kysely";
import { criteriaText, searchChunks } from "../../contract/search-chunks.ts";
import { toVector } from "../../contract/search-words.ts";

const BATCH = 500;
const BEFORE_ANY_UUID = "00000000-0000-0000-0000-000000000000";

const TABLES = `
  alter table search_entries add "commentUuid" uuid;
  alter table notifications add "commentUuid" uuid;

  -- What one transaction stores has one time.
  update notifications set "commentUuid" = comments.uuid from comments
  where action in ('comment_added', 'mentioned') and "targetUuid" = "entityUuid" and "authorUuid" = "actorUuid"
    and comments."createdAt" = notifications."createdAt";`;

/** Gives the rows that `read` finds after a uuid, in the order of their uuids, a batch at a time. */
async function* batches<Row extends { uuid: string }>(
  read: (after: string) => Promise<{ rows: Row[] }>,
): AsyncGenerator<Row[]> {
  for (let last: { uuid: string } | undefined = { uuid: BEFORE_ANY_UUID }; last; ) {
    const { rows }: { rows: Row[] } = await read(last.uuid);
    yield rows;
    last = rows[BATCH - 1];
  }
}

/** A comment's entries are told from those of the others on its record by their text. */
async function nameComments(db: Kysely<unknown>): Promise<void> {
  const read = (after: string) =>
    sql<{ uuid: string; targetUuid: string; content: string }>`
      select uuid, "targetUuid", content from comments where uuid > ${after} order by uuid limit ${BATCH}`.execute(db);
  for await (const comments of batches(read)) {
    const chunks = comments.flatMap(({ content, ...comment }) =>
      searchChunks(content).map((text) => ({ ...comment, text })),
    );
    await sql`
      update search_entries as entry set "commentUuid" = chunk.uuid
      from json_to_recordset(${JSON.stringify(chunks)}::text::json) as chunk (uuid uuid, "targetUuid" uuid, text text)
      where entry."targetUuid" = chunk."targetUuid" and entry.part = 'comment' and entry.text = chunk.text`.execute(db);
  }
}

async function indexCriteria(db: Kysely<unknown>): Promise<void> {
  const read = (after: string) =>
    sql<{ uuid: string; companyUuid: string; criteria: { description: string }[] }>`
      select uuid, "companyUuid", to_json(array(
        select json_build_object('description', description) from criteria
        where "taskUuid" = tasks.uuid order by "sortOrder"
      )) as criteria
      from tasks where uuid > ${after} order by uuid limit ${BATCH}`.execute(db);
  for await (const tasks of batches(read)) {
    const entries = tasks.flatMap(({ criteria, ...task }) =>
      searchChunks(criteriaText(criteria)).map((text, chunk) => ({ ...task, chunk, text, words: toVector(text) })),
    );
    await sql`
      insert into search_entries ("companyUuid", "targetType", "targetUuid", part, chunk, text, words)
      select "companyUuid", 'task', uuid, 'criteria', chunk, text, words
      from json_to_recordset(${JSON.stringify(entries)}::text::json)
        as entry ("companyUuid" uuid, uuid uuid, chunk integer, text text, words tsvector)`.execute(db);
  }
}

export const search: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
    await nameComments(db);
    await indexCriteria(db);
  },
};
