import { z } from "zod";
import { type Actor, actsAsAssignee } from "../../core/caller.ts";
import { refusal } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { subjectOf } from "../../core/journal.ts";
import { type Context, type Operation, operation } from "../../core/operation.ts";
import { quoted } from "../../core/text.ts";
import { findAssignable, nameOf } from "../accounts/actors.ts";
import { type IdeaRow, ideaUuid, lockIdea, release, requireIdeaAssignee, updateIdea } from "./lookup.ts";
import { ideaMachine } from "./machine.ts";
import { type Progress, withProgress } from "./progress.ts";

const ideaInput = z.object({ ideaUuid });

async function assign(context: Context, idea: IdeaRow, assignee: Actor): Promise<IdeaRow> {
  const { caller, journal } = context;
  if (idea.assigneeUuid === assignee.uuid) return idea;
  const subject = subjectOf("idea", idea);
  journal.log(subject, "assigned", {
    assigneeType: assignee.type,
    assigneeUuid: assignee.uuid,
    assigneeName: assignee.name,
  });
  journal.notify({ kind: "idea_claimed", subject, to: [idea.createdBy, assignee.uuid], detail: assignee.name });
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
  input: ideaInput,
  async run(context, { ideaUuid: uuid }) {
    const idea = await lockIdea(context, uuid);
    // A released idea may be claimed even when elaborated, or only an admin could get it moving again.
    if (idea.assigneeUuid && !actsAsAssignee(context.caller, idea)) {
      const holder = await nameOf(context, idea.assigneeUuid);
      throw refusal(
        "already_claimed",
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
  effect: "write",
  input: ideaInput.extend({ assigneeType: z.enum(["agent", "user"]), assigneeUuid: uuidOf("Actor") }),
  async run(context, { ideaUuid: uuid, assigneeType: type, assigneeUuid }) {
    const before = await lockIdea(context, uuid);
    const { status } = await assign(context, before, await findAssignable(context, type, assigneeUuid, "idea:write"));
    return {
      uuid,
      status,
      assignee: { type, uuid: assigneeUuid },
      wakeRequested: type === "agent" && before.assigneeUuid !== assigneeUuid,
    };
  },
});

export const releaseIdea = operation({
  tool: "chorus_release_idea",
  route: "POST /ideas/:ideaUuid/release",
  description: "Give your idea back. Its rounds of questions stay.",
  permission: "idea:write",
  effect: "write",
  input: ideaInput,
  async run(context, { ideaUuid: uuid }) {
    const idea = await lockIdea(context, uuid);
    requireIdeaAssignee(context, idea);
    return { uuid, status: (await release(context, idea)).status };
  },
});

interface Nudge {
  action: "start_development" | "yolo_requested";
  route: Operation["route"];
  description: string;
  /** Throws when the idea's progress leaves nothing to ask for. */
  check(progress: Progress): void;
}

/** A person's request to an idea's agent. It changes no status. */
function nudge({ action, route, description, check }: Nudge) {
  return operation({
    route,
    description,
    permission: "people",
    effect: "write",
    input: ideaInput,
    async run(context, { ideaUuid: uuid }) {
      const idea = await lockIdea(context, uuid);
      const agent = await context.db
        .selectFrom("agents")
        .select("uuid")
        .where("uuid", "=", idea.assigneeUuid)
        .executeTakeFirst();
      if (!agent) throw refusal("assignee_not_agent", "The idea's assignee is not an agent. Assign it to one first.");
      for (const progress of await withProgress(context, [idea])) check(progress);
      const subject = subjectOf("idea", idea);
      context.journal.log(subject, action, { agentUuid: agent.uuid });
      context.journal.notify({ kind: action, subject, to: [agent.uuid] });
      return { uuid, agentUuid: agent.uuid };
    },
  });
}

export const startDevelopment = nudge({
  action: "start_development",
  route: "POST /ideas/:ideaUuid/start-development",
  description: "Ask the idea's agent to do every remaining task, in dependency order.",
  check({ approvedProposalCount, taskCount, finishedTaskCount }) {
    if (approvedProposalCount === 0)
      throw refusal("no_approved_proposal", "The idea has no approved proposal. Approve one first.");
    if (taskCount === finishedTaskCount)
      throw refusal("no_unfinished_tasks", "Every task of the idea is finished. Add one first.");
  },
});

export const requestYolo = nudge({
  action: "yolo_requested",
  route: "POST /ideas/:ideaUuid/yolo",
  description: "Ask the idea's agent to carry it from its present stage to done.",
  check({ derivedStatus }) {
    if (derivedStatus === "done")
      throw refusal("no_unfinished_tasks", "The idea is done. Add a task or a proposal first.");
  },
});
