import { insertAll } from "../db/sql.ts";
import type { SearchType } from "../db/vocabulary.ts";
import { withoutMentionMarkup } from "./mention-syntax.ts";
import type { Context } from "./operation.ts";
import { LONGEST_TERM, toVector } from "./search-words.ts";
import { isBlank } from "./text.ts";

/** Whatever writes a title, a body or a comment calls one of these in its own transaction. Deletion cascades. */

/** A tsvector holds at most 1 MB and 16,383 positions, so long text is indexed in chunks. */
const CHUNK_LENGTH = 4000;
/** Chunks overlap by the longest term, in characters of two code units, so that no match falls between two. */
const OVERLAP = 2 * LONGEST_TERM;

export interface Searchable {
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

function entriesOf(
  targetType: SearchType,
  targetUuid: string,
  part: "title" | "body" | "comment",
  source: string | null | undefined,
) {
  if (!source || isBlank(source)) return [];
  return chunksOf(withoutMentionMarkup(source)).map((text, chunk) => ({
    targetType,
    targetUuid,
    part,
    chunk,
    text,
    words: toVector(text),
  }));
}

export function indexNew({ db }: Context, type: SearchType, records: readonly Searchable[]): Promise<void> {
  const entries = records.flatMap(({ uuid, title, body }) => [
    ...entriesOf(type, uuid, "title", title),
    ...entriesOf(type, uuid, "body", body),
  ]);
  return insertAll(db, "search_entries", entries);
}

/** The caller holds a lock that keeps other edits of the record waiting. */
export async function indexEdited(context: Context, type: SearchType, record: Searchable): Promise<void> {
  const parts = (["title", "body"] as const).filter((part) => record[part] !== undefined);
  if (parts.length === 0) return;
  await context.db
    .deleteFrom("search_entries")
    .where("targetUuid", "=", record.uuid)
    .where("part", "in", parts)
    .execute();
  await indexNew(context, type, [record]);
}

export function indexComment(
  { db }: Context,
  target: { type: SearchType; uuid: string },
  content: string,
): Promise<void> {
  return insertAll(db, "search_entries", entriesOf(target.type, target.uuid, "comment", content));
}
