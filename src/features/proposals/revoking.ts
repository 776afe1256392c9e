import { z } from "zod";
import { uuidsOf } from "../../core/collections.ts";
import { longText } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { anyOf } from "../../db/sql.ts";
import { RESOLVED } from "../../db/vocabulary.ts";
import { commentCountOf } from "../comments/comments.ts";
import { findProject } from "../projects/lookup.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { findTarget } from "../targets.ts";
import { changeTask } from "../tasks/change.ts";
import { recountEnds } from "../tasks/dependencies.ts";
import { lockedTasks } from "../tasks/edge-counts.ts";
import { close } from "../tasks/moves.ts";
import { recordDecision } from "./deciding.ts";
import { lockProposal, proposalMachine, proposalUuid, requireAuthor } from "./lookup.ts";

type Effect = Record<"closedTasks" | "deletedDocuments" | "keptDocuments", { uuid: string; title: string }[]>;

async function effectOfRevoking({ db }: Context, proposalUuid: string): Promise<Effect> {
  const documents = await db
    .selectFrom("documents")
    .select((eb) => [
      "uuid",
      "title",
      eb("version", ">", 1)
        .or(commentCountOf(eb.ref("documents.uuid")), ">", 0)
        .as("touched"),
    ])
    .where("proposalUuid", "=", proposalUuid)
    .orderBy("seq")
    .execute();
  const named = (touched: boolean): Effect["keptDocuments"] =>
    documents.filter((row) => row.touched === touched).map(({ uuid, title }) => ({ uuid, title }));
  return {
    closedTasks: await db
      .selectFrom("tasks")
      .select(["uuid", "title"])
      .where("proposalUuid", "=", proposalUuid)
      .where("status", "not in", RESOLVED)
      .orderBy("seq")
      .execute(),
    deletedDocuments: named(false),
    keptDocuments: named(true),
  };
}

export const previewRevoke = operation({
  route: "GET /proposals/:proposalUuid/revoke",
  description: "What revoking a proposal would close, delete and keep.",
  permission: "people",
  effect: "read",
  input: z.object({ proposalUuid }),
  run: async (context, input) =>
    effectOfRevoking(context, (await findTarget(context, "proposal", input.proposalUuid)).uuid),
});

export const revokeProposal = operation({
  tool: "chorus_pm_revoke_proposal",
  route: "POST /proposals/:proposalUuid/revoke",
  description:
    "Return an approved proposal to draft. Its unfinished tasks are closed, and its documents that nobody edited or commented on are deleted.",
  permission: "proposal:write",
  effect: "destroy",
  input: z.object({ proposalUuid, reviewNote: longText.optional() }),
  async run(context, { proposalUuid: uuid, reviewNote }) {
    const { db, caller, journal } = context;
    await lockStructure(context);
    const proposal = await lockProposal(context, uuid);
    const { projectUuid } = proposal;
    const status = proposalMachine.after("revoke", proposal);
    requireAuthor(context, proposal);
    requirePersonIfGuarded(caller, (await findProject(context, projectUuid)).policy, "revoke a proposal");

    // With these locks, an edit, comment or verification that races the revocation lands before it or finds its target gone.
    await db.selectFrom("documents").select("uuid").where("proposalUuid", "=", uuid).forUpdate().execute();
    const linked = uuidsOf(await lockedTasks(context).where("proposalUuid", "=", uuid).execute());
    const effect = await effectOfRevoking(context, uuid);

    const outsideEdges = await db
      .deleteFrom("task_dependencies")
      .where("dependsOnUuid", "=", anyOf(uuidsOf(effect.closedTasks)))
      .where((eb) => eb.not(eb("taskUuid", "=", anyOf(linked))))
      .returning(["taskUuid", "dependsOnUuid"])
      .execute();
    await recountEnds(context, outsideEdges);
    for (const task of effect.closedTasks) await changeTask(context, task.uuid, (locked) => close(context, locked));

    await db
      .deleteFrom("documents")
      .where("uuid", "=", anyOf(uuidsOf(effect.deletedDocuments)))
      .execute();
    await db.updateTable("documents").set({ proposalUuid: null }).where("proposalUuid", "=", uuid).execute();
    for (const document of effect.deletedDocuments)
      journal.changed({ type: "document", uuid: document.uuid, projectUuid }, "deleted");
    for (const document of effect.keptDocuments)
      journal.changed({ type: "document", uuid: document.uuid, projectUuid });
    return { ...(await recordDecision(context, proposal, { status, action: "revoked", reviewNote })), ...effect };
  },
});
