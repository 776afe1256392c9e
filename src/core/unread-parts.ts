import { isRecord } from "../contract/collections.ts";
import type { Path } from "../contract/shortening.ts";
import type { Db, RowOf } from "../db/tables.ts";
import { conflict, FOR_PROGRAMS } from "./errors.ts";
import type { Context, Operation } from "./operation.ts";

/** Keeps a model that has seen only part of a text or a list from saving that part over the whole. */

/** Each tool that replaces fields which may be long, with the input that names their record. */
export const REPLACING_TOOLS: Record<string, string> = {
  chorus_pm_update_document: "documentUuid",
  chorus_pm_update_document_draft: "draftUuid",
  chorus_pm_update_task_draft: "draftUuid",
  chorus_edit_idea: "ideaUuid",
  chorus_update_task: "taskUuid",
  chorus_update_reference: "uuid",
  chorus_admin_update_project_group: "groupUuid",
};

const LONG_FIELDS = ["title", "content", "description", "notes", "acceptanceCriteriaItems", "dependsOnDraftUuids"];

type Field = Pick<RowOf<"unread_parts">, "record" | "field">;

export type UnreadPart = Field & { call: string };

/** The records' fields that a place in a reply lies within, such as a criterion's description and its task's criteria. */
export function fieldsAround(reply: unknown, [step, ...deeper]: Path, scope = ""): Field[] {
  if (step === undefined || !(reply instanceof Object)) return [];
  const uuid = isRecord(reply) && typeof reply.uuid === "string" ? reply.uuid : undefined;
  // A draft's uuid may be a label, such as "design", which is unique only in its proposal.
  const holdsDrafts = step === "documentDrafts" || step === "taskDrafts";
  const inner = fieldsAround(Reflect.get(reply, step), deeper, holdsDrafts && uuid ? `${uuid}/` : scope);
  const field = LONG_FIELDS.find((name) => name === step);
  return field && uuid ? [{ record: scope + uuid, field }, ...inner] : inner;
}

/** For an operation's `shows`, where its result is one record whose long fields it has not cut itself. */
export function wholeFieldsOf(record: { uuid: string }): Field[] {
  return LONG_FIELDS.filter((field) => field in record).map((field) => ({ record: record.uuid, field }));
}

/** Notes that an agent has made this call, and returns the fields that waited for it. */
export function markRead(db: Db, actorUuid: string, call: string): Promise<Field[]> {
  return db
    .deleteFrom("unread_parts")
    .where((eb) => eb.and({ actorUuid, call }))
    .returning(["record", "field"])
    .execute();
}

/** What earlier readings of the fields in `afresh` left unread no longer counts. */
export async function markUnread(db: Db, actorUuid: string, parts: UnreadPart[], afresh: Field[]): Promise<void> {
  if (afresh.length > 0)
    await db
      .deleteFrom("unread_parts")
      .where("actorUuid", "=", actorUuid)
      .where((eb) => eb.or(afresh.map(({ record, field }) => eb.and({ record, field }))))
      .execute();
  if (parts.length > 0)
    await db
      .insertInto("unread_parts")
      .values(parts.map((part) => ({ ...part, actorUuid })))
      .onConflict((existing) => existing.doNothing())
      .execute();
}

/** A caller that gets whole replies is a program, which has its text from elsewhere. */
export async function requireReadWhole(
  { db, caller, replyBytes }: Context,
  { tool = "chorus_" }: Operation,
  input: Record<string, unknown>,
  replaceUnread: boolean,
): Promise<void> {
  const record = input[REPLACING_TOOLS[tool] ?? ""];
  const fields = LONG_FIELDS.filter((field) => input[field] !== undefined);
  if (replyBytes === Infinity || typeof record !== "string" || fields.length === 0) return;
  // Drafts that were read on from a kept copy came without their proposal.
  const names = input.draftUuid ? [`${input.proposalUuid}/${record}`, record] : [record];
  // A refusal rolls this back.
  const [unread] = await db
    .deleteFrom("unread_parts")
    .where("actorUuid", "=", caller.uuid)
    .where("record", "in", names)
    .where("field", "in", fields)
    .returning(["field", "call"])
    .execute();
  if (!unread || replaceUnread) return;
  throw conflict(
    FOR_PROGRAMS,
    `Nothing was saved: you have read only part of ${unread.field}, and this would replace all of it. To drop what you have not read, add replaceUnread: true. To keep it, read to the end and send the whole, starting with: ${unread.call}`,
  );
}
