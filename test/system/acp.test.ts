import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createTeam, type Team } from "../clients/support/team.ts";
import { gitPath } from "../support/programs.ts";
import { onPostgres, type ServerProcess, startChorus } from "../support/server-process.ts";
import { conversationOf } from "./daemon/conversation.ts";
import { createMachine, isAlive, QUICKLY } from "./daemon/machine.ts";
import { openShop } from "./daemon/shop.ts";
import { terminalOn } from "./init.ts";

const COMMAND = `node '${fileURLToPath(new URL("daemon/acp-agent.mjs", import.meta.url))}'`;

let server: ServerProcess;
let team: Team;

async function scene(options: { args?: string[]; env?: object }) {
  const shop = await openShop(team, { "README.md": "# Shop\n" }, "pm");
  const { uuid } = await team.lead.api.createIdea({ projectUuid: shop.projectUuid, title: "Export" });
  return { shop, daemon: shop.daemon(options), talk: conversationOf(team, shop.agent.uuid, uuid) };
}

describe.skipIf(!gitPath || process.platform === "win32")("a client on the Agent Client Protocol", () => {
  beforeAll(async () => {
    server = await startChorus({ env: await onPostgres() });
    team = await createTeam(server);
  });
  afterAll(() => server.stop());

  test("is ended if it stalls, fails if it exits, and reaches Chorus without HTTP or a leak of its key", async () => {
    const { shop, daemon, talk } = await scene({ args: ["--backend", "acp", "--acp-command", COMMAND] });
    await talk.instruct("STALL");
    const pid = async () => Number(/pid (\d+)/.exec(JSON.stringify(await talk.output()))?.[1]);
    await expect.poll(pid, QUICKLY).toBeGreaterThan(0);
    await talk.interrupt();
    expect(await talk.ended(1)).toMatchObject({ status: "interrupted", reason: "person" });
    expect(isAlive(await pid())).toBe(false);

    await talk.instruct("EXIT");
    const error = expect.stringMatching(/exited with code 0 before it had finished.*disk is full/);
    expect(await talk.ended(2)).toMatchObject({ reason: "failed", error });

    await talk.instruct("LIST");
    expect(await talk.ended(3)).toMatchObject({ status: "ended", error: null });
    const output = (await talk.output()).map(({ type, text }) => `${type}: ${text}`).join("\n");
    expect(output).toMatch(/notice: Welcome to the agent!\nnotice: \{"level":"info"\}/);
    expect(output).toMatch(/notice: node could not resume its session, and starts afresh/);
    expect(output).toMatch(new RegExp(`text: Key \\[CHORUS_API_KEY\\], exposed: false.*${shop.projectUuid}`));
    expect(output).toMatch(/notice: node reported no tokens or money/);
    expect(daemon.output()).toMatch(/warning +node is untested.*--allow edits.*only for what it asks/);
    expect(daemon.output()).not.toContain(shop.agent.key);
  });

  test("that is not signed in fails the turn with that cause", async () => {
    const { talk } = await scene({ env: { CHORUS_BACKEND: "acp", CHORUS_ACP_COMMAND: `env SIGNED_OUT=1 ${COMMAND}` } });
    await talk.instruct("LIST");
    expect(await talk.ended(1)).toMatchObject({ reason: "failed", error: expect.stringContaining("not signed in") });
  });

  test("is found by init if it is the only one, and doctor gets the command that init was given", async () => {
    const { run, start } = terminalOn(await createMachine(server.url), "kiro-cli");
    const env = { CHORUS_URL: server.url, CHORUS_API_KEY: (await team.agent("admin", "builder")).key };
    // The exit code depends on whether this machine has the sandbox.
    async function outputOf(...args: string[]): Promise<string> {
      const started = start(args, { env });
      await started.exited;
      return started.output();
    }
    expect(await outputOf("init", "--yes")).toMatch(
      /ok +Client +Kiro CLI, at .*\nwarning +Client +Kiro CLI is untested/,
    );
    expect(await outputOf("doctor", "--backend", "qwen")).toMatch(/fault +Client +Qwen Code was not.*CHORUS_QWEN_PATH/);
    expect(await run(["doctor", "--backend", "acp"], { env, code: 2 })).toContain("needs --acp-command");

    await outputOf("init", "--yes", "--acp-command", COMMAND);
    expect(await outputOf("doctor")).toMatch(/ok +Client +node, at /);
  });
});
