import { test as baseTest, expect } from "vitest";
import { agentClient, personClient } from "../../support/clients.ts";
import { type ServerProcess, startChorus } from "../../support/server-process.ts";
import { createMachine, type Machine } from "./machine.ts";
import { type Model, startModel } from "./model.ts";

/** The default user, signed in, with a new project. */
async function createTeam({ url }: ServerProcess) {
  const send = (path: string, init: RequestInit = {}) =>
    fetch(url + path, { ...init, headers: { origin: url, ...init.headers } });
  const lead = await personClient(send, "admin@chorus.local", "chorus");
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Project" });
  return {
    url,
    lead,
    projectUuid: projectUuid as string,

    /** `preset` is "developer", "pm" or "admin". */
    async agent(preset = "developer", name = `${preset} agent`) {
      const { uuid } = await lead.api.createAgent({ name, roles: [preset] });
      const { key } = await lead.api.createApiKey({ agentUuid: uuid });
      return { ...agentClient(send, { uuid, name, key }), url };
    },

    /** An open task with one criterion. Resolves to its uuid. */
    async task(title: string): Promise<string> {
      const tasks = [{ title, acceptanceCriteriaItems: [{ description: "It works" }] }];
      return (await lead.api.createTasks({ projectUuid, tasks })).tasks[0].uuid;
    },
  };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;

/** One Chorus for the file. Each test has its own project, model and machine. */
export const test = baseTest.extend<{ server: ServerProcess; team: Team; model: Model; machine: Machine }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await startChorus();
      await use(server);
      await server.stop();
    },
    { scope: "file" },
  ],
  team: async ({ server }, use) => use(await createTeam(server)),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    model.stop();
    expect(model.failures).toEqual([]);
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  machine: async ({}, use) => use(createMachine()),
});
