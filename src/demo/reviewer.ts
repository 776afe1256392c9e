import type { Reply } from "./reply.ts";
import { PROPOSAL, sampleTitled } from "./sample-idea.ts";
import type { Session, Target } from "./session.ts";

/** The script of a review. It passes the sample's work, which Chorus has checked by then, and judges nothing else. */

const SCRIPTED = "This review is scripted. A real reviewer is a fresh session that reads";

async function pass(session: Session, target: Target, notes: string): Promise<void> {
  await session.pause();
  await session.call("chorus_add_comment", { ...target, content: `${notes}\n\nVERDICT: PASS` });
}

/** With no verdict, the decision is left to a person. */
function abstain(session: Session): void {
  session.say("I have no script for reviewing this, so I leave it to you.");
}

async function reviewTask(session: Session, taskUuid: string): Promise<void> {
  const { task, findings = [] } = await session.ask<Required<Reply<"getTaskContext">>>("chorus_get_task_context", {
    taskUuid,
  });
  if (!sampleTitled(task.title)) return abstain(session);
  await session.pause(2);
  const notes = [`${SCRIPTED} the diff and the criteria. What Chorus found:`, ...findings].join("\n\n");
  await session.call("chorus_review_task", { taskUuid, round: task.round, verdict: "pass", notes });
}

async function reviewProposal(session: Session, proposalUuid: string): Promise<void> {
  const { title } = await session.ask<Reply<"getProposal">>("chorus_get_proposal", { proposalUuid });
  if (title !== PROPOSAL.title) return abstain(session);
  await pass(session, { targetType: "proposal", targetUuid: proposalUuid }, `${SCRIPTED} the plan against the code.`);
}

export async function review(session: Session): Promise<void> {
  const { CHORUS_TASK_UUID, CHORUS_PROPOSAL_UUID, CHORUS_IDEA_UUID } = session.job.env;
  if (CHORUS_TASK_UUID) return reviewTask(session, CHORUS_TASK_UUID);
  if (CHORUS_PROPOSAL_UUID) return reviewProposal(session, CHORUS_PROPOSAL_UUID);
  if (CHORUS_IDEA_UUID !== session.scene.ideaUuid) return abstain(session);
  const notes = `${SCRIPTED} the whole change, for faults that no single task shows.`;
  await pass(session, { targetType: "idea", targetUuid: CHORUS_IDEA_UUID }, notes);
}
