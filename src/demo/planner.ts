import type { Actor, Script, ScriptedTurn } from "./actor.ts";
import type { Reply } from "./reply.ts";
import { design, PROPOSAL, QUESTIONS, REPORT, TASKS } from "./sample.ts";

type Proposal = Reply<"getProposal">;
type Question = Reply<"getElaboration">["rounds"][number]["questions"][number];

interface Scene {
  projectUuid: string;
  ideaUuid: string;
  builders: Actor[];
  reviewer: Actor;
}

function decisionOf({ text, options, answer }: Question): string[] {
  const choice = options.find(({ id }) => id === answer?.selectedOptionId)?.label;
  return answer ? [`${text} **${[choice, answer.customText].filter(Boolean).join(". ")}**`] : [];
}

/** Asks, proposes, revises what is rejected, calls the builders to each ready task, and reports. */
export function plan({ projectUuid, ideaUuid, builders, reviewer }: Scene): Script {
  let proposalUuid: string | undefined;
  let hasSubmitted = false;
  /** By the sample's id, so that an interrupted proposal goes on where it stopped. */
  const drafts = new Map<string, string>();

  async function askQuestions(agent: ScriptedTurn): Promise<void> {
    agent.write("Two choices here change the design, so I will ask before I plan.");
    await agent.do("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions: QUESTIONS });
    await agent.tell(
      [...builders, reviewer],
      "idea",
      ideaUuid,
      "This one is coming your way, once the plan is approved.",
    );
    agent.say("I have two questions for you in the Inbox.");
  }

  async function propose(agent: ScriptedTurn): Promise<void> {
    agent.say("I am writing a proposal.");
    const { rounds } = await agent.ask<Reply<"getElaboration">>("chorus_get_elaboration", { ideaUuid });
    const proposal = { projectUuid, inputType: "idea", inputUuids: [ideaUuid], ...PROPOSAL };
    proposalUuid ??= (await agent.ask<{ uuid: string }>("chorus_pm_create_proposal", proposal)).uuid;

    async function draft(id: string, tool: string, fields: object): Promise<void> {
      if (drafts.has(id)) return;
      await agent.pause();
      drafts.set(id, (await agent.ask<{ draftUuid: string }>(tool, { proposalUuid, ...fields })).draftUuid);
    }
    const content = design(rounds.flatMap((round) => round.questions).flatMap(decisionOf));
    await draft("design", "chorus_pm_add_document_draft", { type: "tech_design", title: "Rate limiting", content });
    for (const { id, title, description, priority, storyPoints, kind, criteria, dependsOn } of TASKS) {
      await draft(id, "chorus_pm_add_task_draft", {
        ...{ title, description, priority, storyPoints, kind },
        acceptanceCriteriaItems: Object.keys(criteria).map((criterion) => ({ description: criterion })),
        dependsOnDraftUuids: dependsOn.map((other) => drafts.get(other)),
      });
    }
    await submit(agent);
  }

  async function submit(agent: ScriptedTurn): Promise<void> {
    await agent.do("chorus_pm_submit_proposal", { proposalUuid });
    hasSubmitted = true;
    agent.say("The proposal waits for your review.");
  }

  async function revise(agent: ScriptedTurn, { review }: Proposal): Promise<void> {
    await agent.pause(2);
    const content = `## Asked for in review\n\n${review?.reviewNote ?? "No note was given."}\n\nA real agent would rework the plan here. This scripted one only records your note.`;
    await agent.do("chorus_pm_add_document_draft", { proposalUuid, type: "adr", title: "Review notes", content });
    await submit(agent);
  }

  async function callBuilders(agent: ScriptedTurn): Promise<void> {
    const { tasks } = await agent.ask<{ tasks: { title: string }[] }>("chorus_get_unblocked_tasks", { projectUuid });
    if (tasks.length === 0) return agent.write("No task is ready to start.");
    await agent.tell(
      builders,
      "idea",
      ideaUuid,
      `Ready to start: ${tasks.map(({ title }) => `"${title}"`).join(" and ")}.`,
    );
    agent.write("I have told the builders what is ready.");
  }

  async function report(agent: ScriptedTurn): Promise<void> {
    await agent.do("chorus_create_report", { proposalUuid, title: "Rate limiting is live", content: REPORT });
    agent.say("I filed the report. The idea is done. Look around, then press Ctrl-C.");
  }

  return async (agent) => {
    const idea = await agent.ask<Reply<"getIdea">>("chorus_get_idea", { ideaUuid });
    const proposal = hasSubmitted ? await agent.ask<Proposal>("chorus_get_proposal", { proposalUuid }) : undefined;

    if (!idea.elaborationStatus) await askQuestions(agent);
    else if (idea.status === "elaborated" && !proposal) await propose(agent);
    else if (proposal?.status === "draft") await revise(agent, proposal);
    else if (idea.derivedStatus === "done" && idea.reports.length === 0) await report(agent);
    else if (proposal?.status === "approved") await callBuilders(agent);
    else agent.write("The next step is yours, in the Inbox.");
    return undefined;
  };
}
