import { z } from "zod";
import { quoted } from "../../contract/text.ts";
import type { Actor } from "../../contract/vocabulary.ts";
import { actsAsAssignee } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { nameOf } from "../accounts/actors.ts";
import { findAssignable } from "../accounts/directory.ts";
import { targetOf } from "../targets.ts";
import { type IdeaRow, ideaUuid, lockIdea, release, requireIdeaAssignee, updateIdea } from "./lookup.ts";
import { ideaMachine } from "./machine.ts";

const ideaInput = z.object({ ideaUuid });

async function assign(context: Context, idea: IdeaRow, assignee: Actor): Promise<IdeaRow> {
  const { caller, emit } = context;
  if (idea.assigneeUuid === assignee.uuid) return idea;
  emit({ type: "idea.assigned", subject: targetOf("idea", idea), assignee });
  return updateIdea(context, idea.uuid, {
    status: idea.status === "open" ? ideaMachine.after("claim", idea) : idea.status,
    assigneeUuid: assignee.uuid,
    assignedAt: new Date().toISOString(),
    assignedBy: assignee.uuid === caller.uuid ? null : caller.uuid,
  });
}

export const claimIdea = operation({
  tool: "chorus_claim_idea",
  route: "POST /ideas/:ideaUuid/claim",
  description:
    "Take an idea that nobody holds. Then ask your questions with chorus_pm_start_elaboration, or skip that.",
  permission: "idea:write",
  effect: "write",
  idempotent: true,
  input: ideaInput,
  async run(context, { ideaUuid: uuid }) {
    const idea = await lockIdea(context, uuid);
    // A released idea may be claimed even when elaborated, or only an admin could get it moving again.
    if (idea.assigneeUuid && !actsAsAssignee(context.caller, idea)) {
      const holder = await nameOf(context, idea.assigneeUuid);
      throw refusal(
        "already_claimed",
        FOR_PROGRAMS,
        `${quoted(idea.title)} is held by ${holder}. Take another from chorus_get_available_ideas.`,
      );
    }
    return { uuid, status: (await assign(context, idea, context.caller)).status };
  },
});

export const assignIdea = operation({
  tool: "chorus_pm_assign_idea",
  route: "POST /ideas/:ideaUuid/assign",
  description: "Hand an idea, at any stage, to a person or to an agent that holds idea:write.",
  permission: "idea:admin",
  effect: "overwrite",
  idempotent: true,
  input: ideaInput.extend({ assigneeType: z.enum(["agent", "user"]), assigneeUuid: uuidOf("Actor") }),
  async run(context, { ideaUuid: uuid, assigneeType: type, assigneeUuid }) {
    const before = await lockIdea(context, uuid);
    const { status } = await assign(context, before, await findAssignable(context, type, assigneeUuid, "idea:write"));
    return { uuid, status, assignee: { type, uuid: assigneeUuid } };
  },
});

export const releaseIdea = operation({
  tool: "chorus_release_idea",
  route: "POST /ideas/:ideaUuid/release",
  description: "Give your idea back. Its rounds of questions stay.",
  permission: "idea:write",
  effect: "overwrite",
  idempotent: true,
  input: ideaInput,
  async run(context, { ideaUuid: uuid }) {
    const idea = await lockIdea(context, uuid);
    requireIdeaAssignee(context, idea);
    return { uuid, status: (await release(context, idea)).status };
  },
});
