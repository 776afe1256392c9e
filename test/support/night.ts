import { daemonOf } from "./delivery.ts";
import { hostOf } from "./hosts.ts";
import { mention, taskInput, type World } from "./world.ts";

export const inboxOf = async (world: World) => (await world.lead.api.getInbox()).rows;

/** An agent whose host only runs conversations, woken about this many ideas. */
export async function woken(world: World, ideas = 1) {
  const agent = await world.agent("admin");
  const host = await hostOf(agent);
  const ideaUuids = [];
  const wake = (targetUuid: string) =>
    world.lead.api.addComment({ targetType: "idea", targetUuid, content: mention(agent) });
  while (ideaUuids.length < ideas) await wake(ideaUuids[ideaUuids.push(await world.idea()) - 1]);
  return { agent, host, ideaUuids, wake };
}

/** An agent with a daemon, and an idea of independent tasks on which the lead has pressed Start Development. */
export async function developing(world: World, { tasks = 1, press = {}, ...registration } = {}) {
  const agent = await world.agent("admin");
  const taskDrafts = Array.from({ length: tasks }, (_, n) => taskInput(`Task ${n + 1}`));
  const approved = await world.approvedProposal(agent, { taskDrafts });
  const daemon = await daemonOf(agent, registration);
  await world.lead.api.startDevelopment({ ideaUuid: approved.ideaUuid, ...press });
  const statuses = () =>
    Promise.all(approved.taskUuids.map(async (taskUuid) => (await agent.api.getTask({ taskUuid })).status));
  return { agent, daemon, ...approved, statuses };
}
