import { setTimeout as sleep } from "node:timers/promises";
import { PRIORITIES } from "../src/contract/vocabulary.ts";
import type { Server } from "./server.ts";

const PROPOSALS = 10;
const TASKS_EACH = 500;

/** How many of each proposal's first tasks are moved on, in dependency order. */
const DONE = 20;
const TO_VERIFY = 30;
const IN_PROGRESS = 5;

const VERBS = ["Validate", "Cache", "Migrate", "Document", "Index", "Retry", "Export"];
const THINGS = ["refund totals", "webhook deliveries", "the tax rules of each region", "invoices", "saved cards"];
const DIFF = `--- a/refunds.ts\n+++ b/refunds.ts\n@@ -0,0 +1,120 @@\n${"+const total = sum(order.lines);\n".repeat(120)}`;

export interface LargeProject {
  projectUuid: string;
  /** One proposal, whose tasks form one connected graph. */
  proposalUuid: string;
  /** Releases, edits and starts tasks, at up to ten writes a second. What it returns stops that, and gives the rate. */
  startChanges(): () => Promise<number>;
}

/** Each task waits for one or two of the thirty before it, picked by a fixed scramble. */
function dependenciesOf(index: number): string[] {
  const picks = index % 2 === 0 ? [7919, 104_729] : [7919];
  const scramble = (prime: number): number => (index * index * prime + index) % 1009;
  return index === 0 ? [] : picks.map((prime) => String(index - 1 - (scramble(prime) % Math.min(index, 30))));
}

export async function loadLargeProject({ asPerson, newAgent }: Server): Promise<LargeProject> {
  const { uuid: projectUuid } = await asPerson("createProject", { name: "Checkout service" });
  const asAgent = (await newAgent("Builder")).api;
  const ready: string[] = [];
  let proposalUuid = "";

  for (let part = 1; part <= PROPOSALS; part++) {
    const title = `Milestone ${part}`;
    const idea = await asPerson("createIdea", { projectUuid, title });
    const proposal = await asPerson("createProposal", {
      projectUuid,
      title,
      inputType: "idea",
      inputUuids: [idea.uuid],
    });
    proposalUuid = proposal.uuid;
    const { tasks } = await asPerson("createTasks", {
      projectUuid,
      proposalUuid,
      tasks: Array.from({ length: TASKS_EACH }, (_, index) => ({
        draftUuid: String(index),
        dependsOnDraftUuids: dependenciesOf(index),
        title: `${VERBS[index % VERBS.length]} ${THINGS[index % THINGS.length]} (${part}.${index})`,
        description: "Keep the **public API** as it is, and cover the change with a test.",
        priority: PRIORITIES[index % PRIORITIES.length],
        storyPoints: 1 + (index % 4),
        acceptanceCriteriaItems: ["It works", "A test holds it", "It is documented"].map((description) => ({
          description,
        })),
      })),
    });
    for (const [index, { uuid: taskUuid }] of tasks.slice(0, DONE + TO_VERIFY + IN_PROGRESS).entries()) {
      const status = index < DONE + TO_VERIFY ? "to_verify" : "in_progress";
      await asPerson("updateTask", { taskUuid, status, force: true });
      if (index < DONE) await asPerson("reviewTask", { taskUuid, verdict: "pass", notes: "" });
      else if (status === "to_verify") await asPerson("attachChange", { taskUuid, commit: "4f9c2e7", diff: DIFF });
      else ready.push(taskUuid);
    }
  }

  async function change(step: number): Promise<void> {
    const taskUuid = String(ready[Math.floor(step / 3) % ready.length]);
    if (step % 3 === 0) await asPerson("releaseTask", { taskUuid });
    else if (step % 3 === 1) await asAgent("updateTask", { taskUuid, description: `Revised in step ${step}.` });
    else await asPerson("updateTask", { taskUuid, status: "in_progress", force: true });
  }

  let steps = 0;
  function startChanges(): () => Promise<number> {
    const [began, before] = [performance.now(), steps];
    let isRunning = true;
    const running = (async () => {
      while (isRunning) await Promise.all([change(steps++), sleep(100)]);
    })();
    return async () => {
      isRunning = false;
      await running;
      return ((steps - before) * 1000) / (performance.now() - began);
    };
  }

  return { projectUuid, proposalUuid, startChanges };
}
