import { sql } from "kysely";
import { LONGEST_TERM, toVector } from "../contract/search-words.ts";
import { isBlank } from "../contract/text.ts";
import type { SearchType } from "../contract/vocabulary.ts";
import { later } from "../db/sending.ts";
import { insertAll } from "../db/sql.ts";
import type { RowOf } from "../db/tables.ts";
import { withoutMentionMarkup } from "./mention-syntax.ts";
import type { Context } from "./operation.ts";

/** Whatever writes a title, a body or a comment calls one of these in its own transaction. Deletion cascades. */

/** A tsvector holds at most 1 MB and 16,383 positions, so long text is indexed in chunks. */
const CHUNK_LENGTH = 4000;
/** Chunks overlap by the longest term, in characters of two code units, so that no match falls between two. */
const OVERLAP = 2 * LONGEST_TERM;

type Part = RowOf<"search_entries">["part"];

interface Searchable {
  uuid: string;
  /** Undefined leaves what is indexed as it is. */
  title?: string;
  body?: string | null;
}

/** Cuts at a space where there is one nearby, so that the tail of a word is not indexed as a word. */
function chunksOf(text: string): string[] {
  const cutNear = (at: number): number => {
    const space = text.slice(at - OVERLAP, at).search(/\s/);
    return space >= 0 ? at - OVERLAP + space : at - Number(/[\uDC00-\uDFFF]/.test(text.charAt(at)));
  };
  const chunks = [];
  let start = 0;
  for (; text.length - start > CHUNK_LENGTH; start = cutNear(start + CHUNK_LENGTH - 2 * OVERLAP)) {
    chunks.push(text.slice(start, cutNear(start + CHUNK_LENGTH)));
  }
  return [...chunks, text.slice(start)];
}

function textsOf(source: string | null | undefined): string[] {
  return !source || isBlank(source) ? [] : chunksOf(withoutMentionMarkup(source));
}

function entriesOf(targetType: SearchType, targetUuid: string, part: Part, texts: string[], firstChunk = 0) {
  return texts
    .slice(firstChunk)
    .map((text, index) => ({ targetType, targetUuid, part, chunk: firstChunk + index, text, words: toVector(text) }));
}

export function indexNew({ db }: Context, type: SearchType, records: readonly Searchable[]): Promise<void> {
  const entries = records.flatMap(({ uuid, title, body }) => [
    ...entriesOf(type, uuid, "title", textsOf(title)),
    ...entriesOf(type, uuid, "body", textsOf(body)),
  ]);
  return insertAll(db, "search_entries", entries);
}

/**
 * Rewrites each given part from its first chunk that differs, so that chunks stay stored in the order of their text.
 * The caller holds a lock that keeps other edits of the record waiting.
 */
export async function indexEdited({ db }: Context, type: SearchType, record: Searchable): Promise<void> {
  for (const part of ["title", "body"] as const) {
    if (record[part] === undefined) continue;
    const texts = textsOf(record[part]);
    const ofPart = sql<boolean>`"targetUuid" = ${record.uuid} and part = ${part}`;
    const stored = await db.selectFrom("search_entries").select("text").where(ofPart).orderBy("chunk").execute();
    const firstStale = stored.findIndex(({ text }, chunk) => text !== texts[chunk]);
    if (firstStale >= 0)
      await later(db, db.deleteFrom("search_entries").where(ofPart).where("chunk", ">=", firstStale));
    const kept = firstStale >= 0 ? firstStale : stored.length;
    await insertAll(db, "search_entries", entriesOf(type, record.uuid, part, texts, kept));
  }
}

export function indexComment(
  { db }: Context,
  target: { type: SearchType; uuid: string },
  content: string,
): Promise<void> {
  return insertAll(db, "search_entries", entriesOf(target.type, target.uuid, "comment", textsOf(content)));
}
