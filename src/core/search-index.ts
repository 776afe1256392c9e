import { sql } from "kysely";
import { criteriaText, searchChunks } from "../contract/search-chunks.ts";
import { toVector } from "../contract/search-words.ts";
import type { SearchType } from "../contract/vocabulary.ts";
import { later } from "../db/sending.ts";
import { insertAll } from "../db/sql.ts";
import type { RowOf } from "../db/tables.ts";
import type { Context } from "./operation.ts";

/** Whatever writes a title, a body, criteria or a comment calls one of these in its own transaction. Deletion cascades. */

type Part = RowOf<"search_entries">["part"];

interface Searchable {
  uuid: string;
  /** Undefined leaves what is indexed as it is. */
  title?: string;
  body?: string | null;
  criteria?: readonly { description: string }[];
}

function partsOf({ title, body, criteria }: Searchable): [Part, string[]][] {
  const texts = { title, body, criteria: criteria && criteriaText(criteria) };
  return (["title", "body", "criteria"] as const)
    .filter((part) => texts[part] !== undefined)
    .map((part) => [part, searchChunks(texts[part])]);
}

function entriesOf(targetType: SearchType, targetUuid: string, part: Part, texts: string[], firstChunk = 0) {
  return texts
    .slice(firstChunk)
    .map((text, index) => ({ targetType, targetUuid, part, chunk: firstChunk + index, text, words: toVector(text) }));
}

export function indexNew({ db }: Context, type: SearchType, records: readonly Searchable[]): Promise<void> {
  const entries = records.flatMap((record) =>
    partsOf(record).flatMap(([part, texts]) => entriesOf(type, record.uuid, part, texts)),
  );
  return insertAll(db, "search_entries", entries);
}

/**
 * Rewrites each given part from its first chunk that differs, so that chunks stay stored in the order of their text.
 * The caller holds a lock that keeps other edits of the record waiting.
 */
export async function indexEdited({ db }: Context, type: SearchType, record: Searchable): Promise<void> {
  for (const [part, texts] of partsOf(record)) {
    const ofPart = sql<boolean>`"targetUuid" = ${record.uuid} and part = ${part}`;
    const stored = await db.selectFrom("search_entries").select("text").where(ofPart).orderBy("chunk").execute();
    const firstStale = stored.findIndex(({ text }, chunk) => text !== texts[chunk]);
    if (firstStale >= 0)
      await later(db, db.deleteFrom("search_entries").where(ofPart).where("chunk", ">=", firstStale));
    const kept = firstStale >= 0 ? firstStale : stored.length;
    await insertAll(db, "search_entries", entriesOf(type, record.uuid, part, texts, kept));
  }
}

export function indexComments(
  { db }: Context,
  comments: readonly { uuid: string; targetType: SearchType; targetUuid: string; content: string }[],
): Promise<void> {
  const entries = comments.flatMap(({ uuid: commentUuid, targetType, targetUuid, content }) =>
    entriesOf(targetType, targetUuid, "comment", searchChunks(content)).map((entry) => ({ ...entry, commentUuid })),
  );
  return insertAll(db, "search_entries", entries);
}
