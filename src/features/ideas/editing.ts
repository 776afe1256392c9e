import { z } from "zod";
import { givenFields, pick } from "../../contract/collections.ts";
import { recordKey } from "../../contract/keys.ts";
import { expected, requireUnchanged } from "../../core/edit-conflicts.ts";
import { conflict, FOR_PROGRAMS, invalid } from "../../core/errors.ts";
import { longText, requestId, title, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { indexEdited, indexNew } from "../../core/search-index.ts";
import { lockStructure } from "../../core/transaction.ts";
import { announceMentions } from "../comments/mentions.ts";
import { type IdeaText, replacedText } from "../edits/earlier-text.ts";
import { takeNumbers } from "../keys/numbering.ts";
import { findProject } from "../projects/lookup.ts";
import { attachReferences, inlineReferences } from "../references/references.ts";
import { findTarget, targetOf } from "../targets.ts";
import { familyOf, ideaUuid, lockIdea, updateIdea } from "./lookup.ts";

const isContainer = z.boolean().describe("A container groups child ideas, and feeds no proposal.");

async function requireParentIn(context: Context, projectUuid: string, parentUuid: string): Promise<void> {
  const parent = await findTarget(context, "idea", parentUuid);
  if (parent.projectUuid !== projectUuid)
    throw conflict(
      { id: "parent_in_other_project", field: "parentUuid" },
      "The parent idea is in another project. Choose one in the same project.",
    );
}

export const createIdea = operation({
  tool: "chorus_pm_create_idea",
  route: "POST /projects/:projectUuid/ideas",
  description: "Create an idea: something that should be built, in a few words or many.",
  permission: "idea:write",
  effect: "write",
  input: z.object({
    projectUuid: uuidOf("Project"),
    title,
    content: longText.optional(),
    parentUuid: ideaUuid.optional(),
    isContainer: isContainer.default(false),
    references: inlineReferences,
    requestId,
  }),
  async run(context, { projectUuid, title, content, parentUuid, isContainer, references }) {
    const { db, caller, emit } = context;
    await findProject(context, projectUuid);
    if (parentUuid) {
      await lockStructure(context);
      await requireParentIn(context, projectUuid, parentUuid);
    }
    const { prefix, first } = await takeNumbers(context, projectUuid, 1);
    const idea = await db
      .insertInto("ideas")
      .values({
        projectUuid,
        key: recordKey(prefix, first),
        title,
        content,
        parentUuid,
        isContainer,
        createdBy: caller.uuid,
      })
      .returning(["uuid", "key", "title", "parentUuid"])
      .executeTakeFirstOrThrow();
    await indexNew(context, "idea", [{ uuid: idea.uuid, title, body: content }]);
    const subject = targetOf("idea", { ...idea, projectUuid, createdBy: caller.uuid });
    emit({ type: "record.created", subject });
    await announceMentions(context, subject, content);
    return {
      ...idea,
      referenceErrors: await attachReferences(context, { targetType: "idea", targetUuid: idea.uuid }, references),
    };
  },
});

export const editIdea = operation({
  tool: "chorus_edit_idea",
  route: "PATCH /ideas/:ideaUuid",
  description: "Change the given fields of an idea, in any status.",
  permission: "idea:write",
  effect: "overwrite",
  input: z.object({
    ideaUuid,
    title: title.optional(),
    content: longText.optional(),
    parentUuid: ideaUuid.nullable().optional().describe("null detaches it."),
    isContainer: isContainer.optional(),
    expected,
  }),
  async run(context, { ideaUuid: uuid, parentUuid, expected, ...fields }) {
    if (parentUuid) await lockStructure(context);
    const before = await lockIdea(context, uuid);
    requireUnchanged(expected, pick(before, "title", "content", "parentUuid", "isContainer"));
    const edited = givenFields(fields);
    if (edited.length === 0 && parentUuid === undefined)
      throw invalid(FOR_PROGRAMS, "Give at least one of title, content, parentUuid and isContainer.");
    if (parentUuid) {
      await requireParentIn(context, before.projectUuid, parentUuid);
      if ((await familyOf(context, uuid)).includes(parentUuid)) {
        throw conflict(
          { id: "parent_cycle", field: "parentUuid" },
          "An idea cannot be its own parent or hang under its descendant: that would form a cycle. Choose another parent.",
        );
      }
    }

    const idea = await updateIdea(context, uuid, { ...fields, parentUuid });
    await indexEdited(context, "idea", { uuid, title: fields.title, body: fields.content });
    const subject = targetOf("idea", idea);
    const replaced = replacedText<IdeaText>(before, { title: fields.title, content: fields.content });
    if (edited.length > 0) context.emit({ type: "idea.edited", subject, edit: { fields: edited, before: replaced } });
    if (idea.parentUuid !== before.parentUuid)
      context.emit({ type: "idea.reparented", subject, from: before.parentUuid, to: idea.parentUuid });
    await announceMentions(context, subject, fields.content, before.content);
    return { uuid, key: idea.key, title: idea.title, parentUuid: idea.parentUuid };
  },
});

export const deleteIdea = operation({
  tool: "chorus_admin_delete_idea",
  route: "DELETE /ideas/:ideaUuid",
  description: "Delete an idea with its elaboration and comments. Its children become top-level; its proposals stay.",
  permission: "idea:admin",
  effect: "destroy",
  idempotent: true,
  input: z.object({ ideaUuid }),
  async run(context, { ideaUuid: uuid }) {
    await lockStructure(context);
    const idea = await lockIdea(context, uuid);
    await context.db.deleteFrom("ideas").where("uuid", "=", uuid).execute();
    context.emit({ type: "record.deleted", subject: targetOf("idea", idea) });
    return { uuid };
  },
  brief: ({ uuid }) => `Idea ${uuid} deleted.`,
});
