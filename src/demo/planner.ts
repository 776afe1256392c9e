import type { WakeAction } from "../contract/host-protocol.ts";
import type { TargetType } from "../contract/vocabulary.ts";
import type { Reply } from "./reply.ts";
import { choicesFrom, design, IDEA, PROPOSAL, QUESTIONS, TASKS } from "./sample-idea.ts";
import type { Session, Target } from "./session.ts";

/** The script of a conversation: it plans the sample idea, and says that it can do nothing else. */

interface Wake {
  action: WakeAction;
  target: Target;
}

type Rounds = Reply<"getElaboration">["rounds"];

/** As the prompt words a wake: `[mentioned] … the task "Title" (SHOP-42).` */
const WAKE = /^\[(\w+)\] .* the (idea|proposal|task|document) "(?:[^"\\]|\\.)*" \(([\w-]+)\)\.$/gm;

/** The wakes that ask for something in a person's own words, each with the end of "I have no script for". */
const BEYOND_THE_SCRIPT: Partial<Record<WakeAction, string>> = {
  instruction: "your instruction. A real agent would follow it now.",
  mentioned: "your comment. A real agent would answer it here.",
  replied: "your comment. A real agent would answer it here.",
  proposal_closed: "another plan. To get the same one again, press Yolo on the idea.",
};

const ONLY_THE_SAMPLE = `this. The demo's agents can plan only "${IDEA.title}". A real agent would read it, and ask you its questions.`;

/** After these, nobody expects the plan to move on. */
const ASKS_NO_PLAN: WakeAction[] = ["instruction", "mentioned", "replied", "proposal_closed"];

/** The one instruction that it follows, as it would the rejection of a proposal of its own. */
export const TAKE_OVER = "This proposal was sent back, and its author has stopped. Take it over.";

function wakesIn(prompt: string): Wake[] {
  const takesOver = prompt.includes(`> ${TAKE_OVER}`);
  return Array.from(prompt.matchAll(WAKE), ([, action, targetType, targetUuid = ""]) => ({
    action: takesOver && action === "instruction" ? "proposal_rejected" : (action as WakeAction),
    target: { targetType: targetType as TargetType, targetUuid },
  }));
}

/** True once the elaboration is over. */
async function elaborate(session: Session, idea: Reply<"getIdea">, rounds: Rounds, isYolo: boolean): Promise<boolean> {
  const { uuid: ideaUuid, status, elaborationStatus } = idea;
  if (status === "elaborated") return true;
  // An idea that has lost its agent keeps its answers, but is no longer in the Inbox for a person to end them.
  const wasAnswered = !elaborationStatus && rounds.at(-1)?.status === "answered";
  if (isYolo || wasAnswered) {
    const reason = isYolo
      ? "Yolo: I take the first option wherever you have not chosen."
      : "The questions are answered.";
    await session.call("chorus_pm_skip_elaboration", { ideaUuid, reason });
    return true;
  }
  if (rounds.length === 0) {
    session.say("Two choices here change the code, so I will ask before I plan.");
    await session.call("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions: QUESTIONS });
  }
  session.say("The next step is yours, in the Inbox.");
  return false;
}

async function propose(session: Session, idea: Reply<"getIdea">, rounds: Rounds): Promise<string> {
  const questions = rounds.flatMap((round) => round.questions);
  const choices = choicesFrom(({ id }, option) =>
    questions.some(({ questionId, answer }) => questionId === id && answer?.selectedOptionId === option.id),
  );
  if (questions.some(({ answer }) => answer?.customText))
    await session.admitNoScript(
      { targetType: "idea", targetUuid: idea.uuid },
      `an answer in your own words, so I plan with "${choices.scope.label}" and "${choices.burst.label}".`,
    );
  session.say("I am writing the proposal.");
  await session.pause(2);
  const draftUuids = new Map(TASKS.map(({ id }) => [id, crypto.randomUUID()]));
  const { uuid } = await session.ask<{ uuid: string }>("chorus_pm_create_proposal", {
    ...PROPOSAL,
    projectUuid: idea.project.uuid,
    inputType: "idea",
    inputUuids: [idea.uuid],
    documentDrafts: [{ type: "tech_design", title: "Rate limiting", content: design(choices) }],
    taskDrafts: TASKS.map(({ id, title, description, criteria, dependsOn }) => ({
      uuid: draftUuids.get(id),
      title,
      description,
      priority: "high",
      storyPoints: 1,
      kind: "implementation",
      acceptanceCriteriaItems: criteria.map((criterion) => ({ description: criterion })),
      dependsOnDraftUuids: dependsOn.map((other) => draftUuids.get(other)),
    })),
  });
  return uuid;
}

/** Takes the sample idea from wherever it stands to a proposal that waits for its approval. */
async function plan(session: Session, isYolo: boolean): Promise<void> {
  const { ideaUuid } = session.scene;
  const idea = await session.ask<Reply<"getIdea">>("chorus_get_idea", { ideaUuid });
  const { rounds } = await session.ask<Reply<"getElaboration">>("chorus_get_elaboration", { ideaUuid });
  if (!(await elaborate(session, idea, rounds, isYolo))) return;
  const proposal = idea.proposals.find(({ status }) => status !== "closed");
  if (proposal && proposal.status !== "draft") return session.say("The plan is made, so nothing is left for me.");
  const proposalUuid = proposal?.uuid ?? (await propose(session, idea, rounds));
  // A run that something else has woken can be the first to find the plan sent back.
  const { review } = await session.ask<Reply<"getProposal">>("chorus_get_proposal", { proposalUuid });
  if (review)
    await session.admitNoScript(
      { targetType: "proposal", targetUuid: proposalUuid },
      `${review.reviewNote ? "your note" : "a change of plan"}, so I submit the same plan again. A real agent would rework it.`,
    );
  await session.pause();
  await session.call("chorus_pm_submit_proposal", { proposalUuid });
}

export async function converse(session: Session): Promise<void> {
  const { prompt, env } = session.job;
  const isSample = env.CHORUS_IDEA_UUID === session.scene.ideaUuid;
  const wakes = wakesIn(prompt);
  for (const { action, target } of wakes) {
    const rest = isSample || ASKS_NO_PLAN.includes(action) ? BEYOND_THE_SCRIPT[action] : ONLY_THE_SAMPLE;
    if (rest) await session.admitNoScript(target, rest);
  }
  const actions = wakes.map(({ action }) => action);
  if (isSample && actions.some((action) => !ASKS_NO_PLAN.includes(action)))
    await plan(session, actions.includes("yolo_requested"));
}
