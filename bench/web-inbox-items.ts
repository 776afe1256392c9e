import { randomUUID } from "node:crypto";
import { IDEA, PROPOSAL, QUESTIONS } from "../test/fixtures/sample-idea.ts";
import type { Server } from "./server.ts";

/** Puts questions, a proposal and a stopped agent into the Inbox. Gives each one's kind and key, and their project. */
export async function addInboxItems({
  asPerson,
  newAgent,
}: Server): Promise<{ projectUuid: string; items: [kind: string, key: string][] }> {
  const { uuid: projectUuid } = await asPerson("createProject", { name: "Public API" });
  const { api: asAgent, tool } = await newAgent("Planner", "admin_agent");
  async function claimedIdea(): Promise<string> {
    const { uuid: ideaUuid } = await asPerson("createIdea", { projectUuid, ...IDEA });
    await tool("chorus_claim_idea", { ideaUuid });
    return ideaUuid;
  }

  const asked = await claimedIdea();
  await tool("chorus_pm_start_elaboration", { ideaUuid: asked, depth: "minimal", questions: QUESTIONS });

  const ideaUuid = await claimedIdea();
  await asAgent("skipElaboration", { ideaUuid, reason: "The idea is clear." });
  const { uuid: proposalUuid } = await asAgent("createProposal", {
    projectUuid,
    ...PROPOSAL,
    inputType: "idea",
    inputUuids: [ideaUuid],
    documentDrafts: [{ type: "tech_design", title: "Rate limiting", content: IDEA.content.repeat(2) }],
    taskDrafts: [{ title: "Count requests", acceptanceCriteriaItems: [{ description: "A test holds it" }] }],
  });
  await asAgent("submitProposal", { proposalUuid });

  const { uuid: hostUuid } = await asAgent("registerHost", { client: "codex", machine: "bench", directory: "/repo" });
  await asPerson("requestYolo", { ideaUuid });
  const turnUuid = randomUUID();
  const { turn } = await asAgent("takeTurn", { hostUuid, turnUuid });
  await asAgent("endTurn", { turnUuid, outcome: "failed", error: "codex was not found on the PATH." });

  return {
    projectUuid,
    items: [
      ["questions", asked],
      ["a proposal", proposalUuid],
      ["a stopped agent", `agent_stopped.${turn?.conversationUuid}`],
    ],
  };
}

/** A task that waits to be verified, with this diff, in a project of its own. */
export async function addLargeReview(
  { asPerson }: Server,
  diff: string,
): Promise<{ projectUuid: string; taskUuid: string }> {
  const { uuid: projectUuid } = await asPerson("createProject", { name: "Ledger" });
  const task = { title: "Round each line", acceptanceCriteriaItems: [{ description: "A test holds it" }] };
  const taskUuid = (await asPerson("createTasks", { projectUuid, tasks: [task] })).tasks[0]?.uuid ?? "";
  for (const status of ["in_progress", "to_verify"] as const) await asPerson("updateTask", { taskUuid, status });
  await asPerson("attachChange", { taskUuid, commit: "4f9c2e7", diff });
  return { projectUuid, taskUuid };
}
