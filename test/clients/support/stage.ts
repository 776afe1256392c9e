import { test as baseTest, expect } from "vitest";
import { type ServerProcess, startChorus } from "../../support/server-process.ts";
import { createMachine, type Machine } from "./machine.ts";
import { type Model, startModel } from "./model.ts";
import { createTeam, type Team } from "./team.ts";

export type { Team };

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
