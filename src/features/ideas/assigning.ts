import { z } from "zod";
import { type Actor, actsAsAssignee } from "../../core/caller.ts";
import { type ChorusError, found, type RefusalCode, refusal } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { requestWork } from "../../core/hosting.ts";
import { subjectOf } from "../../core/journal.ts";
import { type Context, type Operation, operation } from "../../core/operation.ts";
import { quoted } from "../../core/text.ts";
import { findAssignable, nameOf } from "../accounts/actors.ts";
import { assignedAgent, type IdeaRow, ideaUuid, lockIdea, release, requireIdeaAssignee, updateIdea } from "./lookup.ts";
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
  journal.notify({
    kind: "idea_claimed",
    subject,
    to: [idea.createdBy, assignee.uuid],
    wakes: [assignee.uuid],
    detail: assignee.name,
  });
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

/** Why each of a person's requests to an idea's agent would be refused now, or undefined when it would go through. */
export function nudgeRefusals(heldByAgent: boolean, progress: Progress) {
  const unless = (holds: boolean, code: RefusalCode, message: string): ChorusError | undefined =>
    holds ? undefined : refusal(code, message);
  const { approvedProposalCount, taskCount, finishedTaskCount, derivedStatus } = progress;
  const noAgent = unless(
    heldByAgent,
    "assignee_not_agent",
    "The idea's assignee is not an agent. Assign it to one first.",
  );
  return {
    start_development:
      noAgent ??
      unless(
        approvedProposalCount > 0,
        "no_approved_proposal",
        "The idea has no approved proposal. Approve one first.",
      ) ??
      unless(
        taskCount > finishedTaskCount,
        "no_unfinished_tasks",
        "Every task of the idea is finished. Add one first.",
      ),
    yolo_requested:
      noAgent ??
      unless(derivedStatus !== "done", "no_unfinished_tasks", "The idea is done. Add a task or a proposal first."),
  };
}

/** A person's request to an idea's agent. It changes no status. */
function nudge(action: "start_development" | "yolo_requested", route: Operation["route"], description: string) {
  return operation({
    route,
    description,
    permission: "people",
    effect: "write",
    input: ideaInput,
    async run(context, { ideaUuid: uuid }) {
      const idea = found((await withProgress(context, [await lockIdea(context, uuid)]))[0], "Idea");
      const agentUuid = await assignedAgent(context, idea);
      const refused = nudgeRefusals(agentUuid !== undefined, idea)[action];
      if (refused) throw refused;
      const subject = subjectOf("idea", idea);
      context.journal.log(subject, action, { agentUuid });
      context.journal.notify({ kind: action, subject, to: [agentUuid] });
      return { uuid, agentUuid, ...(await requestWork(context, found(agentUuid, "Agent"), uuid)) };
    },
  });
}

export const startDevelopment = nudge(
  "start_development",
  "POST /ideas/:ideaUuid/start-development",
  "Ask the idea's agent to do every remaining task, in dependency order.",
);

export const requestYolo = nudge(
  "yolo_requested",
  "POST /ideas/:ideaUuid/yolo",
  "Ask the idea's agent to carry it from its present stage to done.",
);
