import { execSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as baseTest } from "vitest";
import { createTeam, type Team } from "../../clients/support/team.ts";
import { scratchDir } from "../../support/scratch.ts";
import { onPostgres, runChorus, type ServerProcess, startChorus } from "../../support/server-process.ts";

/** A user's home, with a name that a shell has to be told is one word. */
function createHome() {
  const path = scratchDir("o'home $x");
  /** With no terminal, and no PATH but Node's. */
  const chorus = (args: string[], env: Record<string, string> = {}) =>
    runChorus({ args, env: { HOME: path, USERPROFILE: path, ...env } });
  return {
    path,
    chorus,
    read: (file: string) => readFileSync(join(path, file), "utf8"),
    /** The text of every file, by its path. */
    files(): Record<string, string> {
      const names = readdirSync(path, { recursive: true }).filter((name) => statSync(join(path, name)).isFile());
      return Object.fromEntries(names.map((name) => [name, readFileSync(join(path, name), "utf8")]));
    },
    /** The key that a client gets from an entry's helper. */
    keyFrom(helper: string, env: Record<string, string> = {}): string | undefined {
      const headers = execSync(helper, { env: { HOME: path, PATH: dirname(process.execPath), ...env } });
      return JSON.parse(headers).Authorization?.replace("Bearer ", "");
    },
    write(file: string, content: string | Buffer) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(join(path, file), content);
    },
    async install(clients: string, { url, key }: { url: string; key: string }, env: Record<string, string> = {}) {
      const run = await chorus(["agents", "add", "--agents", clients], {
        CHORUS_URL: url,
        CHORUS_API_KEY: key,
        ...env,
      });
      if (run.code !== 0) throw new Error(run.output);
      return run.output;
    },
  };
}

export type Home = ReturnType<typeof createHome>;

export const test = baseTest.extend<{ server: ServerProcess; team: Team; home: Home }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await startChorus({ env: await onPostgres() });
      await use(server);
      await server.stop();
    },
    { scope: "file" },
  ],
  team: async ({ server }, use) => use(await createTeam(server)),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  home: async ({}, use) => use(createHome()),
});
