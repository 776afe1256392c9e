import type { Agent } from "../../support/clients.ts";
import type { World } from "../../support/world.ts";

/** The calls and readings that the harness's tests share. */

export const readTask = (world: World, taskUuid: string) => world.lead.api.getTask({ taskUuid });

export const historyOf = (world: World, taskUuid: string) => world.lead.api.getTaskHistory({ taskUuid });

export async function outcomesOf(world: World, taskUuid: string) {
  return (await historyOf(world, taskUuid)).attempts.map((attempt) => attempt.outcome);
}

/** Oldest first. */
export async function commentsOn(world: World, targetUuid: string) {
  return (await world.lead.api.listComments({ targetType: "task", targetUuid, pageSize: 100 })).rows.reverse();
}

export async function noticesOf(recipient: Pick<Agent, "api">, action: string) {
  return (await recipient.api.listNotifications({ limit: 100 })).notifications.filter((row) => row.action === action);
}

export async function openSession(agent: Agent, name = "worker"): Promise<string> {
  return (await agent.call("chorus_create_session", { name })).uuid;
}

/** Claims a task and starts it. Returns the attempt's number. */
export async function begin(agent: Agent, taskUuid: string, sessionUuid?: string): Promise<number> {
  const { attempt } = await agent.call("chorus_claim_task", { taskUuid, sessionUuid });
  await agent.call("chorus_update_task", { taskUuid, sessionUuid, status: "in_progress" });
  return attempt.number;
}

export function evidenceFor(task: { acceptanceCriteriaItems: { uuid: string }[] }) {
  return task.acceptanceCriteriaItems.map(({ uuid }) => ({ uuid, devStatus: "passed", devEvidence: "Tests pass." }));
}

export async function finish(agent: Agent, taskUuid: string, fields: object = {}) {
  const criteria = evidenceFor(await agent.call("chorus_get_task", { taskUuid }));
  return agent.call("chorus_finish_task", { taskUuid, report: "Built.", criteria, ...fields });
}

/** Takes an open task to `to_verify`, and returns its uuid. */
export async function deliver(agent: Agent, taskUuid: string, fields: object = {}): Promise<string> {
  await agent.call("chorus_claim_task", { taskUuid });
  await finish(agent, taskUuid, fields);
  return taskUuid;
}

export function review(agent: Agent, taskUuid: string, verdict: string, fields: object = {}) {
  return agent.call("chorus_review_task", { taskUuid, verdict, notes: "Checked.", ...fields });
}

export function comment(author: Pick<Agent, "api">, targetUuid: string, content: string, targetType = "task") {
  return author.api.addComment({ targetType, targetUuid, content });
}

export async function markAll(agent: Agent, taskUuid: string, status = "passed") {
  const { acceptanceCriteriaItems } = await agent.call("chorus_get_task", { taskUuid });
  const criteria = acceptanceCriteriaItems.map(({ uuid }) => ({ uuid, status }));
  return agent.call("chorus_mark_acceptance_criteria", { taskUuid, criteria });
}
