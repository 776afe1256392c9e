import { randomUUID } from "node:crypto";
import { z } from "zod";
import { describeCall } from "../../contract/replies.ts";
import { textFrom, withClippedTitle } from "../../contract/text.ts";
import { DOCUMENT_TYPES } from "../../contract/vocabulary.ts";
import { ChorusError, conflict, findOne } from "../../core/errors.ts";
import { subjectOf } from "../../core/events.ts";
import { documentText, positiveInteger, requestId, textOffset, title, unlisted, uuidOf } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import { actorOf } from "../accounts/actors.ts";
import { findProject } from "../projects/lookup.ts";
import { findTarget, lockProposalIn } from "../targets.ts";
import { documentsAt, insertDocuments, saveVersion } from "./store.ts";

const documentUuid = uuidOf("Document");
const content = documentText.describe("Markdown, at most 1 MiB.");

export const listDocuments = operation({
  tool: "chorus_get_documents",
  route: "GET /projects/:projectUuid/documents",
  description: "List a project's documents without their content, last updated first.",
  permission: "document:read",
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    type: z.enum(DOCUMENT_TYPES).optional(),
    proposalUuid: unlisted(uuidOf("Proposal").optional().describe("Only this proposal's.")),
    ...paged,
  }),
  list: "documents",
  async run(context, { projectUuid, type, proposalUuid, ...paging }) {
    await findProject(context, projectUuid);
    if (proposalUuid) await findTarget(context, "proposal", proposalUuid);
    const documents = context.db
      .selectFrom("documents")
      .select(["uuid", "title", "type", "version", "projectUuid", "proposalUuid", "createdAt", "updatedAt"])
      .where((eb) => eb.and({ projectUuid, type, proposalUuid }))
      .orderBy("updatedAt", "desc")
      .orderBy("seq", "desc");
    return mapRows(await pageOf(documents, paging), withClippedTitle);
  },
});

export const getDocument = operation({
  tool: "chorus_get_document",
  route: "GET /documents/:documentUuid",
  description: "Read a document. A long one comes in parts.",
  permission: "document:read",
  effect: "read",
  input: z.object({
    documentUuid,
    version: positiveInteger.optional().describe("Default: the newest."),
    offset: textOffset,
  }),
  async run(context, { documentUuid: uuid, version, offset }) {
    const document = await documentsAt(context, version).where("uuid", "=", uuid).executeTakeFirst();
    if (document) return { ...document, content: textFrom(document.content, offset ?? 0), offset };
    const stored = context.db.selectFrom("documents").select("version").where("uuid", "=", uuid);
    const newest = await findOne(stored, "Document");
    throw new ChorusError(
      "NOT_FOUND",
      { id: "no_such_version", version: newest.version },
      `Document version not found. Ask for one from 1 to ${newest.version}.`,
    );
  },
  shows: ({ uuid, version, latestVersion, offset }) =>
    version === latestVersion && !offset ? [{ record: uuid, field: "content" }] : [],
  byPart: {
    field: "content",
    readOn: ({ uuid, version, offset = 0 }, cut) =>
      describeCall("chorus_get_document", { documentUuid: uuid, version, offset: offset + cut.offset }),
  },
});

export const listDocumentVersions = operation({
  route: "GET /documents/:documentUuid/versions",
  description: "Who saved each version of a document, and when, newest first.",
  permission: "document:read",
  effect: "read",
  input: z.object({ documentUuid, ...paged }),
  list: "versions",
  async run(context, { documentUuid: uuid, ...paging }) {
    await findTarget(context, "document", uuid);
    const versions = context.db
      .selectFrom("document_versions")
      .select((eb) => ["version", "title", "createdAt", actorOf(eb.ref("createdBy")).as("createdBy")])
      .where("documentUuid", "=", uuid)
      .orderBy("version", "desc");
    return pageOf(versions, paging);
  },
});

export const createDocument = operation({
  tool: "chorus_pm_create_document",
  route: "POST /projects/:projectUuid/documents",
  description: "Create a document directly, with no review. To have one reviewed, add a draft to a proposal instead.",
  permission: "document:write",
  effect: "write",
  input: z.object({
    projectUuid: uuidOf("Project"),
    type: z.enum(DOCUMENT_TYPES).exclude(["report"]),
    title,
    content: content.optional(),
    proposalUuid: uuidOf("Proposal").optional(),
    requestId,
  }),
  async run(context, { projectUuid, proposalUuid = null, type, title, content = "" }) {
    await findProject(context, projectUuid);
    if (proposalUuid) await lockProposalIn(context, projectUuid, proposalUuid);
    const uuid = randomUUID();
    await insertDocuments(context, { projectUuid, proposalUuid, createdBy: context.caller.uuid }, [
      { uuid, type, title, content },
    ]);
    context.emit({ type: "record.created", subject: subjectOf("document", { uuid, title, projectUuid }) });
    return { uuid, title, type };
  },
});

export const updateDocument = operation({
  tool: "chorus_pm_update_document",
  route: "PATCH /documents/:documentUuid",
  description: "Replace a document's title or content, as a new version. Every version is kept.",
  permission: "document:write",
  effect: "overwrite",
  input: z.object({
    documentUuid,
    title: title.optional(),
    content: content.optional(),
    expectedVersion: positiveInteger.optional().describe("The version you read; refused if someone saved since."),
  }),
  async run(context, { documentUuid: uuid, expectedVersion, ...fields }) {
    const version = await saveVersion(context, uuid, fields, context.caller.uuid);
    const previous = version - 1;
    if (expectedVersion !== undefined && expectedVersion !== previous) {
      throw conflict(
        { id: "document_changed", version: previous },
        `The document is at version ${previous}, not ${expectedVersion}. Read it again, apply your change to that text, and save with the new version.`,
        { currentVersion: previous },
      );
    }
    return { uuid, version };
  },
});

export const deleteDocument = operation({
  tool: "chorus_admin_delete_document",
  route: "DELETE /documents/:documentUuid",
  description: "Delete a document with all its versions and comments.",
  permission: "document:admin",
  effect: "destroy",
  idempotent: true,
  input: z.object({ documentUuid }),
  async run({ db, emit }, { documentUuid: uuid }) {
    const deletion = db.deleteFrom("documents").where("uuid", "=", uuid).returning(["uuid", "title", "projectUuid"]);
    emit({ type: "record.deleted", subject: subjectOf("document", await findOne(deletion, "Document")) });
    return { uuid };
  },
  brief: ({ uuid }) => `Document ${uuid} deleted.`,
});
