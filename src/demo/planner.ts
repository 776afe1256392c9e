import type { Question } from "../db/tables.ts";
import type { IdeaStatus, ProposalStatus } from "../db/vocabulary.ts";
import type { ScriptedAgent } from "./actor.ts";
import { design, PROPOSAL, QUESTIONS, REPORT, TASKS } from "./sample.ts";

interface Idea {
  uuid: string;
  status: IdeaStatus;
  derivedStatus: string;
  reportCount: number;
}

function decisionOf({ text, options, answer }: Question): string[] {
  const choice = options.find(({ id }) => id === answer?.selectedOptionId)?.label;
  return answer ? [`${text} **${[choice, answer.customText].filter(Boolean).join(". ")}**`] : [];
}

/** Asks, proposes, revises what is rejected, and reports. It polls with lists, which show no presence. */
export function plan(agent: ScriptedAgent, projectUuid: string, ideaUuid: string): Promise<void> {
  let proposalUuid: string | undefined;

  async function askQuestions(): Promise<void> {
    await agent.do("chorus_claim_idea", { ideaUuid });
    await agent.do("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions: QUESTIONS });
    agent.say("has two questions for you in the Inbox.");
  }

  async function propose(): Promise<void> {
    const { rounds } = await agent.ask<{ rounds: { questions: Question[] }[] }>("chorus_get_elaboration", { ideaUuid });
    const input = { projectUuid, inputType: "idea", inputUuids: [ideaUuid] };
    ({ uuid: proposalUuid } = await agent.ask<{ uuid: string }>("chorus_pm_create_proposal", {
      ...input,
      ...PROPOSAL,
    }));
    agent.say("is writing a proposal.");
    const content = design(rounds.flatMap((round) => round.questions).flatMap(decisionOf));
    await agent.do("chorus_pm_add_document_draft", {
      proposalUuid,
      type: "tech_design",
      title: "Rate limiting",
      content,
    });

    const drafts = new Map<string, string>();
    for (const { id, title, description, priority, storyPoints, kind, criteria, dependsOn } of TASKS) {
      await agent.pause();
      const { draftUuid } = await agent.ask<{ draftUuid: string }>("chorus_pm_add_task_draft", {
        ...{ proposalUuid, title, description, priority, storyPoints, kind },
        acceptanceCriteriaItems: Object.keys(criteria).map((criterion) => ({ description: criterion })),
        dependsOnDraftUuids: dependsOn.map((other) => drafts.get(other)),
      });
      drafts.set(id, draftUuid);
    }
    await submit();
  }

  async function submit(): Promise<void> {
    await agent.do("chorus_pm_submit_proposal", { proposalUuid });
    agent.say("waits for you to review the proposal.");
  }

  async function revise(): Promise<void> {
    const { review } = await agent.ask<{ review: { reviewNote: string | null } | null }>("chorus_get_proposal", {
      proposalUuid,
    });
    await agent.pause(2);
    const content = `## Asked for in review\n\n${review?.reviewNote ?? "No note was given."}\n\nA real agent would rework the plan here. This scripted one only records your note.`;
    await agent.do("chorus_pm_add_document_draft", { proposalUuid, type: "adr", title: "Review notes", content });
    await submit();
  }

  return agent.keep(async () => {
    const { ideas } = await agent.ask<{ ideas: Idea[] }>("chorus_get_ideas", { projectUuid, pageSize: 100 });
    const { proposals } = await agent.ask<{ proposals: { uuid: string; status: ProposalStatus }[] }>(
      "chorus_get_proposals",
      { projectUuid },
    );
    const idea = ideas.find(({ uuid }) => uuid === ideaUuid);
    const proposal = proposals.find(({ uuid }) => uuid === proposalUuid);

    if (idea?.status === "open") await askQuestions();
    else if (idea?.status === "elaborated" && !proposalUuid) await propose();
    else if (proposal?.status === "draft") await revise();
    else if (idea?.derivedStatus === "done" && idea.reportCount === 0) {
      await agent.do("chorus_create_report", { proposalUuid, title: "Rate limiting is live", content: REPORT });
      agent.say("filed the report. The idea is done. Look around, then press Ctrl-C.");
    }
  });
}
