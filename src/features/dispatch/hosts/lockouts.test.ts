import { expect } from "vitest";
import { agentClient } from "../../../../test/support/clients.ts";
import { hostOf, sweepHosts } from "../../../../test/support/hosts.ts";
import { test, type World } from "../../../../test/support/world.ts";
import { secondsFromNow } from "../../../db/sql.ts";

const online = async ({ lead }: World): Promise<string[]> => (await lead.api.listOnlineAgents()).agentUuids;

/** The agent under one more key. */
async function withNewKey(world: World, { uuid, name }: { uuid: string; name: string }) {
  const { key, uuid: keyUuid } = await world.lead.api.createApiKey({ agentUuid: uuid });
  return { keyUuid, agent: await agentClient(world.send, { uuid, name, key }) };
}

test("revoking a key takes the hosts that use it offline at once, and no others", async ({ world }) => {
  const agent = await world.agent();
  const [laptop, server] = [await withNewKey(world, agent), await withNewKey(world, agent)];
  await hostOf(laptop.agent, { machine: "laptop" });
  await hostOf(server.agent, { machine: "server" });

  await world.lead.api.revokeApiKey({ keyUuid: laptop.keyUuid });
  expect((await world.lead.api.listAgentStates()).agents).toMatchObject([
    { online: true, hosts: [{ machine: "server" }] },
  ]);
  await world.lead.api.revokeApiKey({ keyUuid: server.keyUuid });
  expect((await world.lead.api.listAgentStates()).agents).toMatchObject([{ online: false, hosts: [] }]);
  expect(await online(world)).toEqual([]);
});

test("so does deleting the agent, or disabling its owner", async ({ world }) => {
  const owner = await world.person();
  const [own, colleagues] = [await world.agent(), await world.agent("developer", { owner })];
  for (const agent of [own, colleagues]) await hostOf(agent);

  await world.lead.api.deleteAgent({ agentUuid: own.uuid });
  expect(await online(world)).toEqual([colleagues.uuid]);
  await world.lead.api.disableMember({ userUuid: owner.uuid });
  expect(await online(world)).toEqual([]);
});

test("a host whose key has expired goes at the next sweep with its turn, although the agent has another", async ({
  world,
}) => {
  const { keyUuid, agent } = await withNewKey(world, await world.agent("pm"));
  const host = await hostOf(agent);
  await world.lead.api.assignIdea({ ideaUuid: await world.idea(), assigneeType: "agent", assigneeUuid: agent.uuid });
  await host.take();
  await sweepHosts();
  expect((await world.lead.api.listAgentStates()).agents).toMatchObject([{ online: true, running: 1 }]);

  await world.db.updateTable("api_keys").set("expiresAt", secondsFromNow(-1)).where("uuid", "=", keyUuid).execute();
  await sweepHosts();
  expect((await world.lead.api.listAgentStates()).agents).toMatchObject([{ online: false, running: 0 }]);
});
