import { execSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { parse as parseJson } from "jsonc-parser";
import { expect } from "vitest";
import { parse as parseYaml } from "yaml";
import { CLIENT_NAMES, CLIENTS } from "../../../src/contract/client-names.ts";
import { freePort } from "../../support/ports.ts";
import { test } from "./support.ts";

const ALL = "claude-code,codex,opencode";

/** As people keep them, with an entry for Chorus that was once written by hand. */
const USERS_FILES = {
  ".claude.json": `{
  "numStartups": 12,
  "mcpServers": {
    "files": { "command": "serve" },
    "chorus": { "type": "http", "url": "http://old/api/mcp", "headers": { "authorization": "Bearer cho_old", "X-Chorus-Tools": "worker" } }
  }
}
`,
  ".claude/settings.json": `{
\t// 我的设置
\t"permissions": {
\t\t"allow": [
\t\t\t"Bash(npm test)", // Safe.
\t\t],
\t},
}
`,
  ".codex/config.toml": `# My settings
model = "mine" # The good one.

[mcp_servers.chorus]
url = "http://old/api/mcp"
http_headers = { Authorization = "Bearer cho_old" }
tool_timeout_sec = 90.0 # Slow link.

[projects."/work/my repo"]
trust_level = "trusted"
`,
  ".codex/hooks.json": `{ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "mine" }] }] } }\n`,
  ".config/opencode/opencode.jsonc": `{
    /* My settings */
    "mcp": { "chorus": { "type": "remote", "url": "http://old/api/mcp", "headers": { "Authorization": "Bearer cho_old" } } }
}
`,
};

test("a second run changes nothing, the key is in one private file, and the connection is checked", async ({
  team,
  home,
}) => {
  const agent = await team.agent("developer", "Builder");
  const output = await home.install(ALL, agent);
  const files = home.files();

  expect(output).toMatch(/Claude Code.*Codex.*\/hooks.*OpenCode.*Connected to \S+ as Builder, with \d+ tools\.\n$/s);
  expect(output).not.toContain(agent.key);
  expect(Object.keys(files).filter((name) => files[name].includes(agent.key))).toEqual([".chorus/config.json"]);
  expect(statSync(join(home.path, ".chorus/config.json")).mode & 0o777).toBe(0o600);
  expect((await team.lead.api.listAgents()).rows.find(({ uuid }) => uuid === agent.uuid).lastActiveAt).toBeNull();

  home.write(".claude/skills/chorus/skills/dropped/SKILL.md", "From an older release");
  expect((await home.chorus(["agents", "add", "--agents", " Codex, opencode,claude-code"])).code).toBe(0);
  expect(home.files()).toEqual(files);
});

test.for([
  ["LF", (text) => text],
  ["CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("the user's settings and comments stay, in files with %s", async ([, asSaved], { team, home }) => {
  const agent = await team.agent();
  for (const [name, text] of Object.entries(USERS_FILES)) home.write(name, asSaved(text));
  await home.install(ALL, agent);

  const read = (name) => home.read(name).replace("\uFEFF", "").replaceAll("\r\n", "\n");
  for (const [name, text] of Object.entries(USERS_FILES)) {
    expect(home.read(name)).toBe(asSaved(read(name)));
    expect(read(name)).not.toMatch(/cho_old|\/\/old/);
    for (const comment of text.match(/(?<!:)(\/\/|#|\/\*) .*/g) ?? []) expect(read(name)).toContain(comment);
  }
  expect(parseJson(read(".claude.json"))).toMatchObject({
    numStartups: 12,
    mcpServers: { files: { command: "serve" }, chorus: { headers: { "X-Chorus-Tools": "worker" } } },
  });
  expect(parseJson(read(".claude/settings.json")).permissions.allow).toEqual(["Bash(npm test)", "mcp__chorus__*"]);
  expect(parseToml(read(".codex/config.toml"))).toMatchObject({
    model: "mine",
    mcp_servers: { chorus: { url: `${agent.url}/api/mcp`, tool_timeout_sec: 90 } },
    projects: { "/work/my repo": { trust_level: "trusted" } },
  });
  expect(JSON.parse(read(".codex/hooks.json")).hooks.PreToolUse.map(({ hooks }) => hooks[0].command)).toEqual([
    "mine",
    expect.stringContaining("hook.cjs"),
    expect.stringContaining("heartbeat"),
  ]);
});

test("files are found where a variable moved them, and stay links with their modes", async ({ team, home }) => {
  home.write("dotfiles/config.toml", '[mcp_servers.files]\ncommand = "serve"');
  chmodSync(join(home.path, "dotfiles/config.toml"), 0o640);
  home.write("b/.keep", "");
  symlinkSync("../dotfiles/config.toml", join(home.path, "b/config.toml"));
  const [CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_CONFIG_HOME] = ["a", "b", "c"].map((name) => join(home.path, name));

  await home.install(ALL, await team.agent(), { CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_CONFIG_HOME });

  expect(readdirSync(home.path).sort()).toEqual([".chorus", "a", "b", "c", "dotfiles"]);
  expect(lstatSync(join(home.path, "b/config.toml")).isSymbolicLink()).toBe(true);
  expect(statSync(join(home.path, "dotfiles/config.toml")).mode & 0o777).toBe(0o640);
  expect(home.read("dotfiles/config.toml")).toMatch(
    /^tool_output_token_limit = \d+\n\n\[mcp_servers\.files\]\ncommand = "serve"\n\n\[mcp_servers\.chorus\]\nurl/,
  );
});

test.for([
  ["claude-code", ".claude/settings.json", '{\n"env": { "KEY": secret }', "line 2 is not valid JSON"],
  ["codex", ".codex/config.toml", 'a = 1\nkey = "secret\n', "line 2 is not valid TOML"],
  ["codex", ".codex/hooks.json", Buffer.from('\uFEFF{"secret":1}', "utf16le"), "not saved as UTF-8"],
])("%s: an unreadable %s is named, not quoted, and nothing is installed", async (row, { team, home }) => {
  const [client, file, content, reason] = row;
  home.write(file, content);
  const { url, key } = await team.agent();

  const { code, output } = await home.chorus(["agents", "add", "--agents", client, "--url", url], {
    CHORUS_API_KEY: key,
  });

  expect(code).toBe(2);
  expect(output).toContain(`${file} was left as it is`);
  expect(output).toContain(reason);
  expect(output).not.toContain("secret");
  expect(Object.keys(home.files()).sort()).toEqual([".chorus/config.json", file].sort());
  expect(readFileSync(join(home.path, file))).toEqual(Buffer.from(content));
});

test("with no terminal it asks nothing, and says what is missing or wrong", async ({ team, home }) => {
  const { url, key } = await team.agent();
  const down = `http://127.0.0.1:${await freePort()}`;
  const cases = [
    [[], { CHORUS_URL: url, CHORUS_API_KEY: key }, /Give --agents with one or more of claude-code/],
    [["--agents", key], { CHORUS_URL: url }, /no plugin for that client/],
    [["--agents", "codex", "--url", url], {}, /CHORUS_API_KEY/],
    [["--agents", "codex", "--url", url], { CHORUS_API_KEY: "cho_wrong" }, /key/i],
    [["--agents", "codex", "--url", down], { CHORUS_API_KEY: key }, /Cannot reach Chorus/],
  ];
  for (const [args, env, message] of cases) {
    const { code, output } = await home.chorus(["agents", "add", ...args], env);
    expect({ code, output }).toEqual({ code: 2, output: expect.stringMatching(message) });
    expect(output).not.toContain(key);
  }
  expect(home.files()).toEqual({});
});

test("an entry's helper gives the saved key, or the variable's, and only for its own server", async ({
  team,
  home,
}) => {
  const agent = await team.agent();
  await home.install("claude-code,codex", agent);
  const claude = JSON.parse(home.read(".claude.json")).mcpServers.chorus.headersHelper;
  const program = parseToml(home.read(".codex/config.toml")).mcp_servers.chorus.http_headers_helper;
  const elsewhere = `http://127.0.0.1:${await freePort()}`;

  expect(home.keyFrom(claude)).toBe(agent.key);
  expect(home.keyFrom('"$HELPER"', { HELPER: program })).toBe(agent.key);
  expect(home.keyFrom(claude, { CHORUS_API_KEY: "cho_given" })).toBe("cho_given");
  expect(home.keyFrom(claude, { CLAUDE_CODE_MCP_SERVER_URL: `${elsewhere}/api/mcp` })).toBeUndefined();
  const forAnother = { HELPER: program, CHORUS_URL: elsewhere, CHORUS_API_KEY: "cho_given" };
  expect(home.keyFrom('"$HELPER"', forAnother)).toBeUndefined();
});

test("a second agent's key goes to the reviewers, stays on the next run, and can be removed", async ({
  team,
  home,
}) => {
  const [agent, reviewer] = [await team.agent("admin"), await team.agent("admin", "Judge")];
  const withReviewer = ({ key }) => home.install("claude-code,codex", agent, { CHORUS_REVIEWER_API_KEY: key });
  await expect(withReviewer(agent)).rejects.toThrow(/must be another agent's/);
  await expect(withReviewer(await team.agent("developer"))).rejects.toThrow(/task:admin/);
  expect(existsSync(join(home.path, ".claude"))).toBe(false);

  expect(await withReviewer(reviewer)).not.toContain(reviewer.key);
  // With no flag, as the first agent is still the only saved one.
  const again = await home.chorus(["agents", "add", "--agents", "claude-code,codex"]);
  expect(again.output).toContain("The reviewers act as Judge");
  const frontMatter = () => parseYaml(home.read(".claude/agents/chorus-task-reviewer.md").split("---")[1]);
  const servers = () => parseToml(home.read(".codex/config.toml")).mcp_servers;
  expect(home.keyFrom(frontMatter().mcpServers[0]["chorus-reviewer"].headersHelper)).toBe(reviewer.key);
  const inCodex = () => home.keyFrom(servers()["chorus-reviewer"].http_headers_helper);
  expect(inCodex()).toBeUndefined();
  const guard = JSON.parse(home.read(".codex/hooks.json")).hooks.PreToolUse[0].hooks[0].command;
  const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash" });
  execSync(guard, { input, env: { HOME: home.path, PATH: dirname(process.execPath) } });
  expect(inCodex()).toBe(reviewer.key);
  expect(frontMatter().tools).not.toMatch(/Bash|Edit|Write|mcp__chorus__/);
  expect(parseToml(home.read(".codex/agents/chorus-task-reviewer.toml")).developer_instructions).toContain("VERDICT:");

  const dropped = await home.chorus(["agents", "add", "--agents", "claude-code,codex", "--no-reviewer"]);
  expect(dropped.output).toContain("every other client");
  expect(frontMatter().mcpServers).toBeUndefined();
  expect(Object.keys(servers())).toEqual(["chorus"]);
  expect(JSON.stringify(home.files())).not.toContain(reviewer.key);
});

test("a CHORUS_URL that Claude Code would misread is pointed out", async ({ team, home }) => {
  const { key } = await team.agent();
  const add = (url: string) =>
    home.chorus(["agents", "add", "--agents", "claude-code"], { CHORUS_URL: url, CHORUS_API_KEY: key });
  expect((await add(`${team.url}/`)).output).toContain(`set it to ${team.url} exactly`);
  expect((await add(team.url)).output).not.toContain("CHORUS_URL");
});

test("a folder of the user's own is never replaced by the plugin", async ({ team, home }) => {
  home.write(".claude/skills/chorus/SKILL.md", "Mine");
  await expect(home.install("claude-code", await team.agent())).rejects.toThrow(/Move it away/);
  expect(Object.keys(home.files()).sort()).toEqual([".chorus/config.json", ".claude/skills/chorus/SKILL.md"]);
});

test("one command installs for every client", async ({ team, home }) => {
  const output = await home.install(CLIENTS.join(), await team.agent());
  for (const name of Object.values(CLIENT_NAMES)) expect(output).toContain(`Installed for ${name}:`);
});
