import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import type { Context } from "../../core/operation.ts";
import type { Term } from "../../core/search-words.ts";
import { anyOf, countOf, isoTime, rowCount, sub } from "../../db/sql.ts";
import type { SearchType } from "../../db/vocabulary.ts";

export interface Reach {
  types: readonly SearchType[];
  /** Undefined means all. */
  projectUuids: readonly string[] | undefined;
  groupUuids: readonly string[] | undefined;
}

export interface Match {
  entityType: SearchType;
  uuid: string;
  title: string;
  status: string;
  projectUuid: string | null;
  projectName: string | null;
  updatedAt: string;
  /** The first chunk of its body or comments that holds a term, or else the first of its body. */
  excerpt: { text: string; continues: boolean } | null;
}

export interface Matches {
  matches: Match[];
  counts: { entityType: SearchType; count: number }[];
}

const SAMPLE = 1000;

function holds(entry: string, terms: readonly Term[], operator: "&" | "|" = "&"): RawBuilder<boolean> {
  return sql`${sql.ref(`${entry}.words`)} @@ ${terms.map((term) => term.tsquery).join(operator)}::tsquery`;
}

/**
 * The planner cannot tell which prefix is rare, and starting from a common one reads most of the index.
 * So the terms are counted in a sample of the newest entries. Of equals, the longer is likely the rarer.
 */
async function rarestFirst({ db }: Context, terms: Term[]): Promise<Term[]> {
  if (terms.length === 1) return terms;
  const counts = terms.map((term) => sql`count(*) filter (where ${holds("sample", [term])})`);
  const { frequencies } = await db
    .selectFrom((eb) =>
      eb.selectFrom("search_entries").select("words").orderBy("seq", "desc").limit(sql.lit(SAMPLE)).as("sample"),
    )
    .select(sql<number[]>`json_build_array(${sql.join(counts)})`.as("frequencies"))
    .executeTakeFirstOrThrow();
  const frequencyOf = (term: Term): number => frequencies[terms.indexOf(term)] ?? 0;
  return terms.toSorted((a, b) => frequencyOf(a) - frequencyOf(b) || b.text.length - a.text.length);
}

const entries = sub
  .selectFrom("search_entries as entry")
  .select(["entry.targetType", "entry.targetUuid"])
  .groupBy(["entry.targetType", "entry.targetUuid"]);

type Hits = ReturnType<typeof hitsOnUuid>;

function hitsOnUuid(uuid: string) {
  return entries.select(sql<boolean>`true`.as("inTitle")).where("entry.targetUuid", "=", uuid);
}

/** The records that hold every term, each in any of their entries. */
function hitsOnTerms([rarest, ...others]: Term[]): Hits {
  const all = rarest ? [rarest, ...others] : [];
  const siblings = sub
    .selectFrom("search_entries as sibling")
    .where("sibling.targetUuid", "=", sql.ref<string>("entry.targetUuid"));
  return entries
    .select(sql<boolean>`bool_or(entry.part = 'title' and ${holds("entry", all)})`.as("inTitle"))
    .where(holds("entry", all.slice(0, 1)))
    .having((eb) => eb.and(others.map((term) => eb(countOf(siblings.where(holds("sibling", [term]))), ">", 0))));
}

const COLUMNS = {
  task: { title: "title", status: sql.ref("status"), project: sql.ref("projectUuid") },
  idea: { title: "title", status: sql.ref("status"), project: sql.ref("projectUuid") },
  proposal: { title: "title", status: sql.ref("status"), project: sql.ref("projectUuid") },
  document: { title: "title", status: sql.ref("type"), project: sql.ref("projectUuid") },
  project: { title: "name", status: sql.lit("active"), project: sql`null::uuid` },
  project_group: { title: "name", status: sql.lit("active"), project: sql`null::uuid` },
} as const;

/** Titles, statuses and projects come from the records themselves, so a move or a new status needs no reindexing. */
function recordsHit(type: SearchType, { projectUuids, groupUuids }: Reach) {
  const { title, status, project } = COLUMNS[type];
  const allowed = type === "project_group" ? groupUuids : projectUuids;
  const scopedBy = title === "name" ? sql.ref("uuid") : project;
  return sub
    .selectFrom(`${type}s`)
    .innerJoin(sql<{ targetType: SearchType; targetUuid: string; inTitle: boolean }>`hits`.as("hit"), (join) =>
      join.onRef("hit.targetUuid", "=", "uuid").on("hit.targetType", "=", sql.lit(type)),
    )
    .select(["hit.targetType as entityType", "uuid", "updatedAt", "hit.inTitle", sql.ref<string>(title).as("title")])
    .select([status.$castTo<string>().as("status"), project.$castTo<string | null>().as("projectUuid")])
    .where(allowed ? sql<boolean>`${scopedBy} = ${anyOf(allowed)}` : sql.lit(true));
}

function excerptOf(uuid: Expression<string>, terms: Term[]): RawBuilder<Match["excerpt"]> {
  const isHit = holds("entry", terms, "|");
  const first = sub
    .selectFrom("search_entries as entry")
    .select(sql`json_build_object('text', entry.text, 'continues', entry.chunk > 0)`.as("excerpt"))
    .where("entry.targetUuid", "=", uuid)
    .where((eb) => eb("entry.part", "=", "body").or(eb("entry.part", "=", "comment").and(isHit)))
    .orderBy(isHit, "desc")
    .orderBy("entry.part")
    .orderBy("entry.seq")
    .limit(1);
  return sql`${first}`;
}

function readMatches({ db }: Context, hits: Hits, terms: Term[], reach: Reach, limit: number): Promise<Matches> {
  const records = reach.types.map((type) => recordsHit(type, reach)).reduce((all, next) => all.unionAll(next));
  return db
    .with(
      (cte) => cte("hits").materialized(),
      () => hits,
    )
    .with("records", () => records)
    .with("best", (cte) =>
      cte
        .selectFrom("records")
        .selectAll()
        .orderBy("inTitle", "desc")
        .orderBy("updatedAt", "desc")
        .orderBy("uuid")
        .limit(limit),
    )
    .selectNoFrom((eb) => [
      jsonArrayFrom(
        eb
          .selectFrom("records")
          .select(["entityType", rowCount.as("count")])
          .groupBy("entityType"),
      ).as("counts"),
      jsonArrayFrom(
        eb
          .selectFrom("best")
          .leftJoin("projects", "projects.uuid", "best.projectUuid")
          .select(["entityType", "best.uuid", "title", "status", "projectUuid", "projects.name as projectName"])
          .select((best) => [
            isoTime(best.ref("best.updatedAt")).as("updatedAt"),
            excerptOf(best.ref("best.uuid"), terms).as("excerpt"),
          ])
          .orderBy("inTitle", "desc")
          .orderBy("best.updatedAt", "desc")
          .orderBy("best.uuid"),
      ).as("matches"),
    ])
    .executeTakeFirstOrThrow();
}

/** The record with this uuid if there is one in reach, and otherwise those that hold every term. */
export async function findMatches(
  context: Context,
  query: { uuid: string | undefined; terms: Term[] },
  reach: Reach,
  limit: number,
): Promise<Matches> {
  const { uuid, terms } = query;
  if (terms.length === 0 || reach.types.length === 0) return { matches: [], counts: [] };
  const exact = uuid && (await readMatches(context, hitsOnUuid(uuid), terms, reach, limit));
  if (exact && exact.matches.length > 0) return exact;
  return readMatches(context, hitsOnTerms(await rarestFirst(context, terms)), terms, reach, limit);
}
