import { randomUUID } from "node:crypto";
import { z } from "zod";
import { conflict, FOR_PROGRAMS } from "../../core/errors.ts";
import { subjectOf } from "../../core/events.ts";
import { documentText, nonBlank, textUpTo } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { anyOf } from "../../db/sql.ts";
import { insertDocuments } from "../documents/store.ts";
import { targetOf } from "../targets.ts";
import { lockProposal, proposalMachine, proposalUuid } from "./lookup.ts";

export const createReport = operation({
  tool: "chorus_create_report",
  route: "POST /proposals/:proposalUuid/reports",
  description: "File the completion report of an approved proposal. It shows on the proposal's ideas.",
  permission: "document:write",
  effect: "write",
  input: z.object({
    proposalUuid,
    title: nonBlank(textUpTo(200)).describe("At most 200 characters."),
    content: nonBlank(documentText).describe(
      "Markdown with the headings ## Summary, ## Decisions, ## Follow-ups, in that order.",
    ),
    force: z.boolean().default(false).describe("File it although the proposal has a report."),
  }),
  async run(context, { proposalUuid, title, content, force }) {
    const { db, caller, emit } = context;
    const proposal = await lockProposal(context, proposalUuid);
    const { projectUuid } = proposal;
    proposalMachine.after("report on", proposal);
    const earlier = await db
      .selectFrom("documents")
      .select("uuid")
      .where((eb) => eb.and({ proposalUuid, type: "report" }))
      .executeTakeFirst();
    if (earlier && !force) {
      throw conflict(
        FOR_PROGRAMS,
        `The proposal already has a report (${earlier.uuid}). Change it with chorus_pm_update_document, or set force to file another.`,
      );
    }

    const uuid = randomUUID();
    await insertDocuments(context, { projectUuid, proposalUuid, createdBy: caller.uuid }, [
      { uuid, type: "report", title, content },
    ]);
    emit({ type: "record.created", subject: subjectOf("document", { uuid, title, projectUuid }) });
    const ideas = await db
      .selectFrom("ideas")
      .select(["uuid", "title", "projectUuid", "createdBy", "assigneeUuid"])
      .where("uuid", "=", anyOf(proposal.inputUuids))
      .orderBy("seq")
      .execute();
    for (const idea of ideas)
      emit({ type: "idea.report_filed", subject: targetOf("idea", idea), documentUuid: uuid, title });
    return { documentUuid: uuid, projectUuid, version: 1 };
  },
});
