import { execSync } from "node:child_process";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { expect } from "vitest";
import { parse as parseYaml } from "yaml";
import { CLIENTS, type Client } from "../../../src/contract/client-names.ts";
import { REVIEWER_PERMISSIONS } from "../../../src/contract/permissions.ts";
import { REVIEWING_AND_DECIDING_TOOLS } from "../../../src/contract/reviewers.ts";
import { TOOLS } from "../../../src/server/mcp/tools.ts";
import { runChorus, spawnChorus } from "../../support/server-process.ts";
import { type Home, test } from "./support.ts";

const ALL = CLIENTS.join();
const CONFIG = ".chorus/config.json";

type KeysInUse = Promise<{ agent?: string; reviewer?: string }>;

/** The clients that fill in `${NAME}` from a `.env`. */
function keysOfGateway(home: Home, folder: string, servers) {
  const variables = parseEnv(home.read(`${folder}/.env`));
  const keyOf = (name: string) => variables[/\$\{(\w+)\}/.exec(servers[name]?.headers.Authorization)?.[1]];
  return { agent: keyOf("chorus"), reviewer: keyOf("chorus-reviewer") };
}

/** The keys that each client would send, found as it finds them. */
const KEYS_IN: Record<Client, (home: Home) => KeysInUse> = {
  async "claude-code"(home) {
    const { mcpServers } = parseYaml(home.read(".claude/agents/chorus-task-reviewer.md").split("---")[1]);
    return {
      agent: home.keyFrom(JSON.parse(home.read(".claude.json")).mcpServers.chorus.headersHelper),
      reviewer: mcpServers && home.keyFrom(mcpServers[0]["chorus-reviewer"].headersHelper),
    };
  },
  async codex(home) {
    const guard = JSON.parse(home.read(".codex/hooks.json")).hooks.PreToolUse[0].hooks[0].command;
    const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash" });
    execSync(guard, { input, env: { HOME: home.path, PATH: dirname(process.execPath) } });
    const { chorus, "chorus-reviewer": second } = parseToml(home.read(".codex/config.toml")).mcp_servers;
    return {
      agent: home.keyFrom('"$HELPER"', { HELPER: chorus.http_headers_helper }),
      reviewer: second && home.keyFrom(second.http_headers_helper),
    };
  },
  async opencode(home) {
    const plugin = pathToFileURL(join(home.path, ".config/opencode/chorus/plugin.mjs"));
    const script = `const config = {};
      await (await (await import(process.env.PLUGIN)).ChorusPlugin({})).config(config);
      console.log(JSON.stringify(config.mcp));`;
    const { output } = await runChorus({
      command: [process.execPath, "--input-type=module", "--eval", script],
      env: { HOME: home.path, PLUGIN: plugin.href },
    });
    const keyOf = (name: string) => JSON.parse(output)[name]?.headers.Authorization.replace("Bearer ", "");
    return { agent: keyOf("chorus"), reviewer: keyOf("chorus-reviewer") };
  },
  openclaw: async (home) =>
    keysOfGateway(home, ".openclaw", JSON.parse(home.read(".openclaw/openclaw.json")).mcp.servers),
  hermes: async (home) => keysOfGateway(home, ".hermes", parseYaml(home.read(".hermes/config.yaml")).mcp_servers),
};

/** The files of a home, without the mark that Codex's guard leaves. */
function settingsOf(home: Home) {
  return Object.fromEntries(Object.entries(home.files()).filter(([name]) => !name.endsWith("guard-ran")));
}

test.for(CLIENTS)("%s: one paste gives the agent its key, and the reviewers theirs", async (client, { team, home }) => {
  const { agent, reviewer, paste } = await team.pair();

  const output = await home.install(client, paste);

  expect(await KEYS_IN[client](home)).toEqual({ agent: agent.key, reviewer: reviewer.key });
  expect(output).toMatch(/Connected to \S+ as Builder, .*\nThe reviewers act as Builder reviewer, /);
  expect(output).not.toMatch(/cho_|cannot read/);
  expect(JSON.parse((await home.chorus(["mcp", "whoami"])).output).uuid).toBe(agent.uuid);
});

test("under the daemon, a header helper gives out no saved key", async ({ team, home }) => {
  await home.install("claude-code", (await team.pair()).paste);
  const { headersHelper } = JSON.parse(home.read(".claude.json")).mcpServers.chorus;
  const underDaemon = { CHORUS_DAEMON_BUILDS: "1" };
  const inJob = { ...underDaemon, CHORUS_URL: team.url, CHORUS_API_KEY: "cho_of_the_job" };

  expect(home.keyFrom(headersHelper, inJob)).toBe("cho_of_the_job");
  expect(home.keyFrom(`${headersHelper} reviewer`, inJob)).toBeUndefined();
  expect(() => home.keyFrom(headersHelper, underDaemon)).toThrow("only CHORUS_API_KEY is used");
});

test("the key prompt takes the paste, does not show it, and --reviewer asks for no more", async ({ team, home }) => {
  const { agent, reviewer, paste } = await team.pair();
  const command = spawnChorus({
    args: ["agents", "add", "--agents", "hermes", "--url", team.url, "--reviewer"],
    env: { HOME: home.path, NODE_OPTIONS: "--import=data:text/javascript,process.stdin.isTTY=true" },
  });
  await command.printed(/API key/);
  command.child.stdin.write(` ${paste.key}\n`);
  await command.printed(/The reviewers act as/);
  command.child.stdin.end();

  expect((await command.exited).code).toBe(0);
  expect(command.output()).not.toContain("cho_");
  expect(await KEYS_IN.hermes(home)).toEqual({ agent: agent.key, reviewer: reviewer.key });
});

test("a reviewer holds the permissions that the reviewers' tools take, and no other", () => {
  const taken = REVIEWING_AND_DECIDING_TOOLS.map((name) => TOOLS.get(name).operation.permission);
  expect(new Set(taken.filter((permission) => typeof permission === "string"))).toEqual(new Set(REVIEWER_PERMISSIONS));
});

test.for([["login"], ["agents", "add", "--agents", ALL]])(
  "%s saves neither key of a paste unless both are right, and says which is not",
  async (args, { team, home }) => {
    const { agent, reviewer } = await team.pair();
    const cases: [string, RegExp][] = [
      [`cho_wrong+${reviewer.key}`, /^(?!.*reviewers).*unknown, expired or revoked/s],
      [`${agent.key}+${reviewer.key.slice(0, -5)}`, /reviewers' key does not work.*unknown, expired or revoked/],
      [`${agent.key}+`, /reviewers' key does not work.*not an API key/],
      [`${agent.key}+${agent.key}`, /must be another agent's/],
      [`${reviewer.key}+${agent.key}`, /Builder cannot verify tasks.*task:admin/],
    ];
    for (const [paste, message] of cases) {
      const { code, output } = await home.chorus(args, { CHORUS_URL: team.url, CHORUS_API_KEY: paste });
      expect({ code, output }).toEqual({ code: 2, output: expect.stringMatching(message) });
      for (const { key } of [agent, reviewer]) expect(output).not.toContain(key.slice(0, 20));
    }
    expect(home.files()).toEqual({});
  },
);

test("a reviewer that cannot read all is saved, with a warning that names what it lacks", async ({ team, home }) => {
  const { reviewer, paste } = await team.pair();
  await team.lead.api.updateAgent({ agentUuid: reviewer.uuid, permissions: ["task:read", "task:admin", "idea:read"] });

  expect(await home.install("hermes", paste)).toContain("Give it proposal:read, document:read, project:read");
});

test("login saves both keys of a paste, and a later single key keeps the reviewer", async ({ team, home }) => {
  const { agent, reviewer, paste } = await team.pair();
  const { key: renewed } = await team.lead.api.createApiKey({ agentUuid: agent.uuid });

  const { output } = await home.chorus(["login", "--url", team.url], { CHORUS_API_KEY: paste.key });
  await home.chorus(["login"], { CHORUS_API_KEY: renewed });
  await home.chorus(["agents", "add", "--agents", "claude-code"]);

  expect(output).toContain("Saved Builder reviewer as its reviewer. Run chorus agents add");
  expect(await KEYS_IN["claude-code"](home)).toEqual({ agent: renewed, reviewer: reviewer.key });
});

test.for([["daemon"], ["mcp", "whoami"]])(
  "%s refuses a paste, so that no agent is handed its reviewer's key",
  async (args, { team, home }) => {
    const { paste } = await team.pair();

    const { code, output } = await home.chorus(args, { CHORUS_URL: team.url, CHORUS_API_KEY: paste.key });

    expect({ code, output }).toEqual({ code: 2, output: expect.stringMatching(/two keys.*chorus agents add/) });
    expect(output).not.toContain("cho_");
  },
);

test("an agent with no reviewer is told how to get one, and which clients still lack it", async ({ team, home }) => {
  const { agent, reviewer, paste } = await team.pair();
  expect(await home.install(ALL, agent)).toMatch(/wait in the Inbox.*"Add a reviewer"/);

  expect(await home.install("codex,opencode,hermes", paste)).toContain("again with --agents claude-code,openclaw.");
  const { output } = await home.chorus(["agents", "add", "--agents", "claude-code,openclaw"]);

  expect(output).not.toContain("again with");
  for (const client of CLIENTS)
    expect(await KEYS_IN[client](home), client).toEqual({ agent: agent.key, reviewer: reviewer.key });
});

test("--no-reviewer leaves every client of the agent as if it had never had one", async ({ team, home }) => {
  const { agent, paste } = await team.pair();
  await home.install(ALL, agent);
  const before = settingsOf(home);
  await home.install(ALL, paste);

  await home.chorus(["agents", "add", "--agents", "opencode", "--no-reviewer"]);

  expect(settingsOf(home)).toEqual(before);
});

test("removing an agent takes its reviewer out of its own clients, and out of no other's", async ({ team, home }) => {
  const [first, second] = [await team.pair(), await team.pair("Other")];
  await home.install(ALL, first.agent);
  const before = settingsOf(home);
  await home.install(ALL, first.paste);
  await home.chorus(["login"], { CHORUS_API_KEY: second.paste.key });
  const withReviewer = settingsOf(home);

  await home.chorus(["agents", "remove", "Other"]);
  expect(settingsOf(home)).toEqual({ ...withReviewer, [CONFIG]: expect.not.stringContaining(second.reviewer.key) });

  const { output } = await home.chorus(["agents", "remove", "Builder"]);
  expect(output).toContain("Removed its reviewer, Builder reviewer");
  expect(settingsOf(home)).toEqual({ ...before, [CONFIG]: expect.not.stringContaining("cho_") });
});

test("a client's file that cannot be read stops a removal before it changes anything", async ({ team, home }) => {
  await home.install(ALL, (await team.pair()).paste);
  home.write(".hermes/config.yaml", `${home.read(".hermes/config.yaml")}\na: [\n`);
  const before = home.files();

  const { code, output } = await home.chorus(["agents", "remove", "Builder"]);

  expect({ code, output }).toEqual({ code: 2, output: expect.stringMatching(/from Hermes.*config\.yaml was left/) });
  expect(home.files()).toEqual(before);
});
