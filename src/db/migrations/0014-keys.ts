import { type Kysely, type Migration, sql } from "kysely";
import { groupBy } from "../../contract/collections.ts";
import { defaultPrefix } from "../../contract/default-prefix.ts";

const TABLES = `
  alter table projects add prefix text, add "lastNumber" integer not null default 0;
  alter table ideas add key text;
  alter table tasks add key text;

  create table project_prefixes (
    "companyUuid" uuid not null references companies on delete cascade,
    prefix text not null,
    "projectUuid" uuid references projects on delete set null,
    "lastNumber" integer not null default 0,
    primary key ("companyUuid", prefix)
  );
  create index on project_prefixes ("projectUuid");

  create table former_keys (
    "companyUuid" uuid not null,
    key text not null,
    "ideaUuid" uuid references ideas on delete cascade,
    "taskUuid" uuid references tasks on delete cascade,
    primary key ("companyUuid", key),
    check (num_nonnulls("ideaUuid", "taskUuid") = 1)
  );
  create index on former_keys ("ideaUuid") where "ideaUuid" is not null;
  create index on former_keys ("taskUuid") where "taskUuid" is not null;`;

const NUMBERING = `
  alter table projects alter prefix set not null;
  insert into project_prefixes ("companyUuid", prefix, "projectUuid") select "companyUuid", prefix, uuid from projects;

  with numbered as (
    select record.uuid, "projectUuid",
      prefix || '-' || row_number() over (partition by "projectUuid" order by record."createdAt", kind, record.seq) as key
    from (
      select uuid, "projectUuid", "createdAt", seq, 'idea' as kind from ideas
      union all select uuid, "projectUuid", "createdAt", seq, 'task' from tasks
    ) as record join projects on projects.uuid = "projectUuid"
  ),
  of_ideas as (update ideas set key = numbered.key from numbered where numbered.uuid = ideas.uuid),
  of_tasks as (update tasks set key = numbered.key from numbered where numbered.uuid = tasks.uuid)
  update projects set "lastNumber" = counted.count
  from (select "projectUuid", count(*) from numbered group by 1) as counted where counted."projectUuid" = projects.uuid;

  -- An older replica that is still running knows of no keys. Its insert fails, instead of storing a record without one.
  alter table ideas alter key set default '', add check (key <> '');
  alter table tasks alter key set default '', add check (key <> '');

  -- Partial, so that a new key does not lock its row against the foreign keys that point to it.
  create unique index on ideas (key, "companyUuid") where key is not null;
  create unique index on tasks (key, "companyUuid") where key is not null;`;

/** Of two projects with like names, the older gets the better prefix. */
async function givePrefixes(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ uuid: string; companyUuid: string; name: string }>`
    select uuid, "companyUuid", name from projects order by "createdAt", seq`.execute(db);
  const given = [...groupBy(rows, ({ companyUuid }) => companyUuid).values()].flatMap((projects) => {
    const taken = new Set<string>();
    return projects.map(({ uuid, name }) => {
      const prefix = defaultPrefix(name, taken);
      taken.add(prefix);
      return { uuid, prefix };
    });
  });
  await sql`
    update projects set prefix = given.prefix
    from json_to_recordset(${JSON.stringify(given)}::text::json) as given (uuid uuid, prefix text)
    where given.uuid = projects.uuid`.execute(db);
}

export const keys: Migration = {
  async up(db): Promise<void> {
    await sql.raw(TABLES).execute(db);
    await givePrefixes(db);
    await sql.raw(NUMBERING).execute(db);
  },
};
