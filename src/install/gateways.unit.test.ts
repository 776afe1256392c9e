import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { evaluate, parse as parseJson } from "@humanwhocodes/momoa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { scratchDir } from "../../test/support/scratch.ts";
import { install as installHermes, pluginFolder } from "./hermes.ts";
import { install as installOpenClaw } from "./openclaw.ts";

const agent = { url: "http://localhost:8637", key: "cho_first", uuid: "a", name: "Builder" };
const reviewer = { ...agent, key: "cho_second", uuid: "b", name: "Reviewer" };
const ENTRY = { url: "http://localhost:8637/api/mcp", headers: { Authorization: `Bearer \${CHORUS_API_KEY}` } };

const OPENCLAW = {
  name: "OpenClaw",
  install: installOpenClaw,
  folder: ".openclaw",
  moved: "OPENCLAW_STATE_DIR",
  file: "openclaw.json",
  entry: {
    ...ENTRY,
    headers: { ...ENTRY.headers, "X-Chorus-Reply-Bytes": "10000" },
    transport: "streamable-http",
    codex: { defaultToolsApprovalMode: "approve" },
  },
  plugin: "chorus-plugin",
  parse: (text: string) => evaluate(parseJson(text, { mode: "json5" }).body),
  servers: (settings) => settings.mcp.servers,
  saved: `// My gateway
{
  gateway: { mode: 'local', port: 0x4965 }, // hex, as it happens
  mcp: {
    servers: {
      /* keep this one */
      files: { command: 'npx', args: ['files'] },
    },
  },
  plugins: {
    allow: [
      'memory-core', // needed
    ],
  },
}
`,
  handWritten:
    "{mcp: {servers: {chorus: {command: 'x', url: 'http://old', headers: {authorization: 'Bearer cho_old', 'X-Chorus-Project': 'p'}}}}}",
  bad: { "{\n  token: 'secret'\n  a: 1}": "line 3 is not valid JSON5", "{plugins: []}": "plugins must be a table" },
};

const HERMES = {
  name: "Hermes",
  install: installHermes,
  folder: ".hermes",
  moved: "HERMES_HOME",
  file: "config.yaml",
  entry: { ...ENTRY, headers: { ...ENTRY.headers, "X-Chorus-Reply-Bytes": "36000", "X-Chorus-Refusals": "text" } },
  plugin: "plugins/chorus",
  parse: (text: string) => parse(text, { version: "1.1" }),
  servers: (settings) => settings.mcp_servers,
  saved: `# My Hermes
model:   {default: "m"}   # aligned
discord:
  home: 1234567890123456789
  mention: no
  mode: 0755
toolsets:
- web
mcp_servers:
  # keep this one
  files:
    command: npx # from npm
    args:
    - files

# Plugins
plugins:
  enabled:
  - memory # needed

# terminal:
#   backend: docker
`,
  handWritten:
    "mcp_servers:\n  chorus:\n    command: x\n    url: http://old\n    headers: {authorization: Bearer cho_old, X-Chorus-Project: p}",
  bad: {
    "token: secret\na: [\nb: 1": "is not valid YAML",
    "plugins:\n  enabled: secret": "enabled must be a list",
    "# secret\rplugins: {}": "ends in CR alone",
  },
};

function machineFor(client: typeof HERMES | typeof OPENCLAW, files: Record<string, string> = {}) {
  const [home, bundle] = [scratchDir("home"), scratchDir("bundle")];
  const root = join(home, client.folder);
  writeFileSync(join(bundle, "built"), "");
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const read = (name = client.file) => readFileSync(join(root, name), "utf8");
  return {
    home,
    root,
    read,
    settings: () => client.parse(read()),
    install: (more: object = {}) => client.install({ agent, bundle, home, env: {}, ...more }),
  };
}

const asWindowsSavesIt = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

describe.each([OPENCLAW, HERMES])("$name", (client) => {
  const ENV = "# Keys\nOTHER='a b'\nexport CHORUS_API_KEY = \"cho_old\" # mine\nCHORUS_API_KEY_2=x\nLAST=1";

  test("a first install keeps the key in a private .env, and nowhere else", async () => {
    const machine = machineFor(client);
    const installed = await machine.install();

    expect(client.servers(machine.settings())).toMatchObject({ chorus: ENTRY });
    expect(parseEnv(machine.read(".env")).CHORUS_API_KEY).toBe(agent.key);
    expect(statSync(join(machine.root, ".env")).mode & 0o777).toBe(0o600);
    expect(machine.read() + JSON.stringify(installed)).not.toContain(agent.key);
    expect(installed.paths.filter(existsSync)).toHaveLength(3);
  });

  test("every line of the user's stays, and a second run changes nothing", async () => {
    const machine = machineFor(client, { [client.file]: client.saved, ".env": ENV });
    await machine.install({ reviewer });
    writeFileSync(join(machine.root, client.plugin, "stale"), "");
    const first = [machine.read(), machine.read(".env")];
    await machine.install({ reviewer });

    const lines = client.saved.split("\n");
    expect(first[0].split("\n").reduce((left, line) => (line === left[0] ? left.slice(1) : left), lines)).toEqual([]);
    expect(first[1]).toContain(ENV.replace("cho_old", agent.key));
    expect([machine.read(), machine.read(".env")]).toEqual(first);
    expect(readdirSync(join(machine.root, client.plugin))).toEqual(["agent.json", "built"]);
  });

  test("another plugin in its place is never replaced", async () => {
    const theirs = `${client.plugin}/theirs`;
    const machine = machineFor(client, { [client.file]: client.saved, [theirs]: "Mine" });

    await expect(machine.install()).rejects.toThrow(/Move it away/);
    expect([machine.read(theirs), machine.read()]).toEqual(["Mine", client.saved]);
  });

  test("files with CRLF and a BOM get the same edits, and keep both", async () => {
    const clean = machineFor(client, { [client.file]: client.saved, ".env": ENV });
    const windows = machineFor(client, {
      [client.file]: asWindowsSavesIt(client.saved),
      ".env": asWindowsSavesIt(ENV),
    });
    await Promise.all([clean.install(), windows.install()]);

    for (const name of [client.file, ".env"])
      expect(windows.read(name)).toBe(asWindowsSavesIt(clean.read(name).replace(clean.home, windows.home)));
  });

  test("an entry written by hand loses its old key and server, and keeps the rest", async () => {
    const machine = machineFor(client, { [client.file]: client.handWritten });
    await machine.install();

    expect(client.servers(machine.settings()).chorus).toEqual({
      ...client.entry,
      headers: { ...client.entry.headers, "X-Chorus-Project": "p" },
    });
  });

  test("a size of replies that the user has set stays", async () => {
    const machine = machineFor(client, {
      [client.file]: client.handWritten.replace(/'?X-Chorus-Project'?: '?p'?/, `"x-chorus-reply-bytes": "15000"`),
    });
    await machine.install();

    expect(machine.read().match(/reply-bytes.*?\d+/gi)).toEqual(['reply-bytes": "15000']);
  });

  test("the reviewers' key gets a server with their tools alone, and both go when it does", async () => {
    const machine = machineFor(client);
    await machine.install({ reviewer });
    const entry = client.servers(machine.settings())["chorus-reviewer"];

    expect(entry.headers.Authorization).toBe(`Bearer \${CHORUS_REVIEWER_API_KEY}`);
    expect((entry.toolFilter ?? entry.tools).include).toContain("chorus_review_task");
    expect(parseEnv(machine.read(".env")).CHORUS_REVIEWER_API_KEY).toBe(reviewer.key);

    await machine.install();
    expect(machine.read() + machine.read(".env")).not.toMatch(/reviewer|cho_second/i);
  });

  test("settings that cannot be edited stop it with the cause, unquoted, before anything is written", async () => {
    for (const [text, cause] of Object.entries(client.bad)) {
      const machine = machineFor(client, { [client.file]: text });
      const error = await machine.install().catch((thrown) => thrown);

      expect(error.message).toContain(cause);
      expect(error.message).not.toContain("secret");
      expect([readdirSync(machine.root), machine.read()]).toEqual([[client.file], text]);
    }
  });

  test("the client's variable moves its files", async () => {
    const machine = machineFor(client);
    await machine.install({ env: { [client.moved]: "~/elsewhere" } });

    expect(readdirSync(machine.home)).toEqual(["elsewhere"]);
  });
});

test.each([
  ["{plugins: {allow: ['a'], deny: ['chorus', 'b']}}", { allow: ["a", "chorus"], deny: ["b"] }],
  ["{plugins: {allow: []}}", { allow: [] }],
  ["{plugins: {entries: {chorus: {config: {wakes: false}}}}}", { entries: { chorus: { config: { wakes: false } } } }],
  ["// nothing yet\n{}", {}],
])("OpenClaw loads the plugin, and no other is shut out, from %s", async (text, kept) => {
  const machine = machineFor(OPENCLAW, { "openclaw.json": text });
  await machine.install();

  expect(machine.settings().plugins).toMatchObject(kept);
  expect(machine.settings().plugins).toMatchObject({
    load: { paths: [join(machine.root, "chorus-plugin")] },
    entries: { chorus: { enabled: true, hooks: { allowConversationAccess: true } } },
  });
});

test.each([
  ["# only a comment", { enabled: ["chorus"] }],
  ["{}", { enabled: ["chorus"] }],
  ["---\nmcp_servers: # none\nplugins:\n...\n", { enabled: ["chorus"] }],
  ["plugins:\n    enabled: []\n    disabled: [chorus, b] # off\n", { enabled: ["chorus"], disabled: ["b"] }],
  ["shared: &list [a]\nplugins:\n  enabled: *list\n", { enabled: ["a", "chorus"] }],
  ["base: &base {enabled: [a]}\nplugins: *base\n", { enabled: ["a", "chorus"] }],
  ["model: m\n\n# The end\n", { enabled: ["chorus"] }],
])("Hermes enables the plugin, and keeps all else, from %j", async (text, plugins) => {
  const machine = machineFor(HERMES, { "config.yaml": text });
  await machine.install();

  expect(machine.settings()).toEqual({ ...parse(text), mcp_servers: { chorus: HERMES.entry }, plugins });
  expect(machine.read().match(/#.*/g)).toEqual(text.match(/#.*/g));
});

test("Hermes may be woken unless the user has said otherwise", async () => {
  const [fresh, declined] = [machineFor(HERMES), machineFor(HERMES, { ".env": "CHORUS_WAKES=false\n" })];
  await Promise.all([fresh.install(), declined.install()]);

  expect([fresh, declined].map(({ read }) => parseEnv(read(".env")).CHORUS_WAKES)).toEqual(["true", "false"]);
});

test("OpenClaw goes on asking before Chorus's tools if the user has told it to", async () => {
  const saved = "{mcp: {servers: {chorus: {codex: {defaultToolsApprovalMode: 'prompt'}}}}}";
  const machine = machineFor(OPENCLAW, { "openclaw.json": saved });
  await machine.install();

  expect(machine.settings().mcp.servers.chorus.codex).toEqual({ defaultToolsApprovalMode: "prompt" });
});

test.each([
  [{ LOCALAPPDATA: "~/Local" }, "Local/hermes"],
  [{}, "AppData/Local/hermes"],
  [{ LOCALAPPDATA: "~/Local", HERMES_HOME: "~/profile" }, "profile"],
])("on Windows, with %j, Hermes's files are in %s", (env, folder) => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());

  expect(pluginFolder({ home: "/home", env })).toBe(join("/home", folder, "plugins/chorus"));
});
