import type { Locator, Page } from "playwright-core";
import { design, IDEA, PROPOSAL, QUESTIONS, TASKS } from "../fixtures/sample-idea.ts";
import type { App, McpAgent } from "./support.ts";

/** Scenes for the tests of the Inbox, ideas and proposals, on the sample idea. */

export const DESIGN = { type: "tech_design", title: "Rate limiting", content: design(["Count per key"]) };

/** A diamond: one task, two that wait for it, and one that waits for both. */
export const TASK_DRAFTS = TASKS.map(
  ({ id, title, description, priority, storyPoints, kind, criteria, dependsOn }) => ({
    ...{ uuid: id, title, description, priority, storyPoints, kind },
    acceptanceCriteriaItems: Object.keys(criteria).map((criterion) => ({ description: criterion })),
    dependsOnDraftUuids: dependsOn,
  }),
);

export function planning(app: App, pm: McpAgent, projectUuid: string) {
  async function claimed(title = IDEA.title): Promise<string> {
    const { uuid } = await app.api.createIdea({ projectUuid, title, content: IDEA.content });
    await pm.call("chorus_claim_idea", { ideaUuid: uuid });
    return uuid;
  }

  function ask(ideaUuid: string, questions: object[] = QUESTIONS) {
    return pm.call("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions });
  }

  async function asked(title?: string): Promise<string> {
    const ideaUuid = await claimed(title);
    await ask(ideaUuid);
    return ideaUuid;
  }

  async function drafted(fields: object = {}, ideaTitle?: string) {
    const ideaUuid = await claimed(ideaTitle);
    await pm.call("chorus_pm_skip_elaboration", { ideaUuid, reason: "The idea is clear." });
    const { uuid } = await pm.call("chorus_pm_create_proposal", {
      ...{ projectUuid, inputType: "idea", inputUuids: [ideaUuid], ...PROPOSAL },
      ...{ documentDrafts: [DESIGN], taskDrafts: TASK_DRAFTS, ...fields },
    });
    return { ideaUuid, proposalUuid: uuid as string };
  }

  async function submitted(fields?: object, ideaTitle?: string) {
    const scene = await drafted(fields, ideaTitle);
    await pm.call("chorus_pm_submit_proposal", { proposalUuid: scene.proposalUuid });
    return scene;
  }

  async function approved(fields?: object, ideaTitle?: string) {
    const scene = await submitted(fields, ideaTitle);
    await app.api.approveProposal({ proposalUuid: scene.proposalUuid, reviewNote: "Start with the bucket." });
    return scene;
  }

  return { claimed, ask, asked, drafted, submitted, approved };
}

/** Claims the next task and submits it, on the short path. Gives the task, or null when none can be claimed. */
export async function deliverNext({ call }: Pick<McpAgent, "call">, projectUuid: string) {
  const { task } = await call("chorus_claim_next_task", { projectUuid });
  if (!task) return null;
  const sample = TASKS.find(({ title }) => title === task.title) ?? TASKS[0];
  const added = sample.code.split("\n").map((line) => `+${line}`);
  await call("chorus_finish_task", {
    taskUuid: task.uuid,
    attempt: task.attempt.number,
    report: `Added \`${sample.file}\` with its tests.`,
    commit: "4f2a9c1d",
    diff: ["--- /dev/null", `+++ b/${sample.file}`, `@@ -0,0 +1,${added.length} @@`, ...added, ""].join("\n"),
    criteria: task.acceptanceCriteriaItems.map(({ uuid, description }) => ({
      uuid,
      devStatus: "passed",
      devEvidence: sample.criteria[description] ?? "Its test passes.",
    })),
  });
  return task as { uuid: string; title: string };
}

/** Waits until the Inbox shows the item and lets keys act on it. */
export async function inboxOpens(page: Page, title: string): Promise<Locator> {
  const item = page.getByRole("region", { name: title, exact: true });
  await item.locator("[aria-busy=false]").waitFor();
  return item;
}
