import type { App, McpAgent } from "./support.ts";

export const DIFF = `diff --git a/src/refunds.ts b/src/refunds.ts
--- a/src/refunds.ts
+++ b/src/refunds.ts
@@ -10,3 +10,5 @@ export async function refund(order, amount) {
   const charge = await chargeOf(order);
-  return gateway.refund(charge);
+  if (amount > charge.remaining) throw new RefundTooLarge(charge);
+  const key = \`refund:\${order.id}:\${amount}\`;
+  return gateway.refund(charge, { amount, idempotencyKey: key });
 }
`;

/** Creates tasks, which name each other by title in `after`, and gives their uuids in order. */
export async function addTasks(app: App, projectUuid: string, tasks, proposalUuid?: string): Promise<string[]> {
  const made = await app.api.createTasks({
    projectUuid,
    proposalUuid,
    tasks: tasks.map(({ after, ...task }) => ({
      draftUuid: task.title,
      dependsOnDraftUuids: after,
      acceptanceCriteriaItems: [
        { description: "A repeated request has no second effect" },
        { description: "The runbook covers it", required: false },
      ],
      ...task,
    })),
  });
  return made.tasks.map(({ uuid }) => uuid);
}

export async function startWork(agent: McpAgent, taskUuid: string, sessionName?: string) {
  await agent.call("chorus_claim_task", { taskUuid });
  await agent.call("chorus_update_task", { taskUuid, status: "in_progress" });
  if (!sessionName) return;
  const { uuid: sessionUuid } = await agent.call("chorus_create_session", { name: sessionName });
  await agent.call("chorus_session_checkin_task", { sessionUuid, taskUuid });
}

export async function finishWork(agent: McpAgent, taskUuid: string, more = {}) {
  const { acceptanceCriteriaItems } = await agent.call("chorus_get_task", { taskUuid });
  await agent.call("chorus_finish_task", {
    taskUuid,
    report: "Refunds now carry an idempotency key. Changed `src/refunds.ts` and added two tests.",
    criteria: acceptanceCriteriaItems
      .filter(({ required }) => required)
      .map(({ uuid }) => ({ uuid, devStatus: "passed", devEvidence: "`refunds.test.ts` sends it twice: one refund" })),
    commit: "4f9c2e71b0a8d35c6e1f7a90b2c4d6e8f0a1b3c5",
    prUrl: "https://example.com/checkout/pull/42",
    diff: DIFF,
    ...more,
  });
}

export async function submitWork(agent: McpAgent, taskUuid: string) {
  await startWork(agent, taskUuid);
  await finishWork(agent, taskUuid);
}

export async function abandon(agent: McpAgent, taskUuid: string) {
  for (const number of [1, 2, 3]) {
    await startWork(agent, taskUuid);
    await agent.call("chorus_report_work", { taskUuid, report: `The sandbox refused our key on try ${number}.` });
    await agent.call("chorus_release_task", { taskUuid });
  }
}
