import { randomUUID } from "node:crypto";
import { z } from "zod";
import { conflict } from "../../core/errors.ts";
import { documentText, nonBlank, textUpTo } from "../../core/fields.ts";
import { subjectOf } from "../../core/journal.ts";
import { operation } from "../../core/operation.ts";
import { anyOf } from "../../db/sql.ts";
import { insertDocuments } from "../documents/store.ts";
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
    const { db, caller, journal } = context;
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
        `The proposal already has a report (${earlier.uuid}). Change it with chorus_pm_update_document, or set force to file another.`,
      );
    }

    const uuid = randomUUID();
    await insertDocuments(context, { projectUuid, proposalUuid, createdBy: caller.uuid }, [
      { uuid, type: "report", title, content },
    ]);
    journal.log(subjectOf("document", { uuid, title, projectUuid }), "created");
    const ideas = await db
      .selectFrom("ideas")
      .select(["uuid", "title", "projectUuid", "createdBy", "assigneeUuid"])
      .where("uuid", "=", anyOf(proposal.inputUuids))
      .execute();
    const notices = ideas.map((idea) => {
      const subject = subjectOf("idea", idea);
      const involved = [idea.createdBy, idea.assigneeUuid];
      journal.log(subject, "report_created", { documentUuid: uuid, title });
      return { kind: "report_created" as const, subject, to: involved, toOwnersOf: involved, detail: title };
    });
    journal.notify(...notices);
    return { documentUuid: uuid, projectUuid, version: 1 };
  },
});
