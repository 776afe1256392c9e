import { subjectOf } from "../../core/journal.ts";
import type { Context } from "../../core/operation.ts";
import { indexNew } from "../../core/search-index.ts";
import { insertAll } from "../../db/sql.ts";
import type { DocumentType } from "../../db/vocabulary.ts";
import { actorOf } from "../accounts/actors.ts";
import { projectLabel } from "../projects/lookup.ts";

interface NewDocument {
  uuid: string;
  type: DocumentType;
  title: string;
  content: string;
}

interface Origin {
  projectUuid: string;
  proposalUuid: string | null;
  createdBy: string;
}

export async function insertDocuments(
  context: Context,
  origin: Origin,
  documents: readonly NewDocument[],
): Promise<void> {
  const { db, journal } = context;
  const rows = documents.map(({ uuid, type, title }) => ({ uuid, type, title, ...origin }));
  const { createdBy } = origin;
  const texts = documents.map(({ uuid, title, content }) => ({
    documentUuid: uuid,
    version: 1,
    title,
    content,
    createdBy,
  }));
  await insertAll(db, "documents", rows);
  await insertAll(db, "document_versions", texts);
  await indexNew(
    context,
    "document",
    documents.map(({ uuid, title, content }) => ({ uuid, title, body: content })),
  );
  for (const row of rows) journal.changed(subjectOf("document", row), "created");
}

/** Whole documents, each at the given version or else at its newest. */
export function documentsAt({ db }: Context, version?: number) {
  return db
    .selectFrom("documents")
    .innerJoin("document_versions as text", "text.documentUuid", "documents.uuid")
    .select([
      "uuid",
      "type",
      "text.title",
      "text.content",
      "text.version",
      "documents.version as latestVersion",
      "proposalUuid",
    ])
    .select((eb) => [
      projectLabel(eb.ref("projectUuid")).as("project"),
      actorOf(eb.ref("documents.createdBy")).as("createdBy"),
    ])
    .select(["documents.createdAt", "text.createdAt as updatedAt"])
    .where((eb) => eb("text.version", "=", version ?? eb.ref("documents.version")));
}
