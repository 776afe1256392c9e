import { lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { evaluate, parse as parseJson } from "@humanwhocodes/momoa";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { scratchDir } from "../../test/support/scratch.ts";
import { install as claudeCode } from "./claude-code.ts";
import { install as codex } from "./codex.ts";
import { install as hermes } from "./hermes.ts";
import { install as openClaw } from "./openclaw.ts";
import { install as openCode } from "./opencode.ts";

const agent = { url: "http://new", key: "cho_first", uuid: "a", name: "Builder" };
const reviewer = { ...agent, key: "cho_second", uuid: "b", name: "Reviewer" };
const url = "http://new/api/mcp";

const readJson = (text: string) => evaluate(parseJson(text, { mode: "json5" }).body);
const readYaml = (text: string) => parseYaml(text, { version: "1.1", uniqueKeys: false });

const FILES = {
  state: { install: claudeCode, name: ".claude.json", read: readJson },
  settings: { install: claudeCode, name: ".claude/settings.json", read: readJson },
  codex: { install: codex, name: ".codex/config.toml", read: parseToml },
  hooks: { install: codex, name: ".codex/hooks.json", read: readJson },
  openCode: { install: openCode, name: ".config/opencode/opencode.jsonc", read: readJson },
  openClaw: { install: openClaw, name: ".openclaw/openclaw.json", read: readJson },
  hermes: { install: hermes, name: ".hermes/config.yaml", read: readYaml },
  env: { install: hermes, name: ".hermes/.env", read: (text: string) => parseEnv(`${text}\n`) },
};

/** Returns what writes the user's file, if a text is given, installs, and gives the file's text. */
function installerOf(kind: keyof typeof FILES) {
  const [home, bundle] = [scratchDir("home"), scratchDir("bundle")];
  writeFileSync(join(bundle, "reviewers.json"), "[]");
  const file = join(home, FILES[kind].name);
  mkdirSync(dirname(file), { recursive: true });
  const install = async (text?: string, more: object = {}) => {
    if (text !== undefined) writeFileSync(file, text);
    await FILES[kind].install({ agent, bundle, home, env: {}, ...more });
    return readFileSync(file, "utf8");
  };
  return Object.assign(install, { file, home });
}

/** What `after` lacks of `before`, from the first character that it does not hold in order. */
function lostFrom(before: string, after: string): string {
  let kept = 0;
  for (let at = 0; at < after.length; at++) if (after[at] === before[kept]) kept++;
  return before.slice(kept);
}

const oneOf = fc.constantFrom;
const someOf = (...lines: string[]) => fc.shuffledSubarray(lines).map((chosen) => chosen.join(""));
const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const LONG = "a long line ".repeat(12).trim();

/** An object with some of `members`, in one of the layouts that people and programs give it. */
function jsonOf(...members: (string | fc.Arbitrary<string>)[]) {
  const odd = ['"big": 12345678901234567890', '"f" :1.10', '"e":1E3', `"s": "\\u00e9\\/😀 // ${LONG}"`, '"l": [ 1,2 ]'];
  const gap = oneOf("", " ", "\n  ", "\n\t", "\n\n    ", " /* a, } */ ", " // b, ]\n ");
  const all = [...odd, ...members].map((member) => joined(gap, member, oneOf("", "", " /* c */")));
  const chosen = fc.tuple(...all).chain((each) => fc.shuffledSubarray(each));
  return fc
    .tuple(chosen, oneOf("", ","), gap)
    .map(([items, comma, end]) => `{${items.join(",")}${items.length > 0 ? comma : ""}${end}}`);
}

const jsonList = oneOf("[]", "[ ]", '["a"]', '[ "a" , "b", ]', '[\n  "a" // why\n]', "[ // none\n]");

const YAML_VALUES = [
  "ACCOUNT: 012345678901\n",
  "REV: 1234e56\n",
  "V:   1.10   # aligned\n",
  "MODE: 0o17\n",
  "WHEN: 2024-01-02 03:04:05\n",
  "'Q': \"\\x41😀\"\n",
  "TAG: !!str 007\n",
  `LONG: ${LONG}\n  and more\n`,
  "FLOW: { a: 0x1F,b: [ +1 , .5 ] }\n",
  "TEXT: |\n  one\n\n  # two\n",
  "KEPT: |+\n  one\n\n",
  "FOLDED: >-\n  one\n  two\n",
  "LIST:\n- 1_000\n-   a: ~\n",
  "NONE:\n",
  "# a comment\n",
];

const yamlTable = (indent: string, ...more: string[]) =>
  joined(someOf(...YAML_VALUES, ...more), oneOf("", "last: 1\n")).map((lines) => lines.replace(/^(?=.)/gm, indent));

const TOML_VALUES = [
  "hex = 0xDEAD_beef\n",
  "big=9223372036854775807\n",
  "  f   = 1.10   # aligned\n",
  "e = 5E+22\n",
  "when = 1979-05-27 07:32:00.500Z\n",
  `'q r' = '${LONG} 😀'\n`,
  'text = """\n[mcp_servers.chorus]\n"""\n',
  "list = [ 1,2,\n  3, # three\n]\n",
  "inline = {a=1,b.c=+inf}\n",
  "\n# a comment\n",
];

const tomlRows = someOf(...TOML_VALUES);

const GENERATED = [
  {
    kind: "state",
    text: jsonOf(joined('"mcpServers": ', jsonOf(joined('"chorus":', jsonOf())))),
    ours: { mcpServers: { chorus: { type: "http" } } },
  },
  {
    kind: "settings",
    text: jsonOf(joined('"permissions": ', jsonOf(joined('"allow": ', jsonList))), joined('"permissions":', jsonOf())),
    ours: { permissions: { allow: expect.arrayContaining(["mcp__chorus__*"]) } },
  },
  {
    kind: "hooks",
    text: jsonOf(joined('"hooks": ', jsonOf(joined('"PreToolUse": ', jsonList)))),
    ours: { hooks: { PreToolUse: expect.arrayContaining([expect.objectContaining({ hooks: expect.anything() })]) } },
  },
  {
    kind: "openClaw",
    text: jsonOf(
      "hex: 0xFF",
      "nullable: +.5",
      `'it': 'it\\'s "so"'`,
      joined("mcp: ", jsonOf(joined("servers: ", jsonOf()))),
      joined("plugins: ", jsonOf(joined("allow: ", jsonList))),
    ),
    ours: { mcp: { servers: { chorus: { url } } }, plugins: { entries: { chorus: { enabled: true } } } },
  },
  {
    kind: "hermes",
    text: joined(
      oneOf("", "---\n", "# Mine\n\n"),
      oneOf("", "plugins: {enabled: [shadowed]}\n"),
      yamlTable(""),
      fc.oneof(
        oneOf(
          "",
          "mcp_servers: {}\n",
          "mcp_servers: { a: {env: {REV: 1234e56}}, }\n",
          "mcp_servers: {\n  a: 1 # b\n  }\n",
        ),
        joined("mcp_servers: # Servers\n  other: &other\n    env:\n", yamlTable("      ")),
        joined("mcp_servers:\n    chorus:\n", yamlTable("        ", "headers:\n", "headers: {X: 007}\n")),
      ),
      fc.oneof(
        oneOf("", "plugins:  \n"),
        joined("plugins:\n", yamlTable("   ", "enabled: [ 'a' ]\n", "enabled:\n- a # why\n", "enabled:\n    - b\n")),
      ),
      oneOf("", "...\n", "\n# The end\n"),
    ),
    ours: { mcp_servers: { chorus: { url } }, plugins: { enabled: expect.arrayContaining(["chorus"]) } },
  },
  {
    kind: "codex",
    text: joined(
      tomlRows,
      fc.oneof(
        oneOf(
          "",
          "mcp_servers = { other = { f = 1.10 } }\n",
          "mcp_servers.chorus.f = 1.10\n",
          "mcp_servers.other.f=1\n",
        ),
        oneOf(
          "[mcp_servers]\nchorus = {f=1.10}\n",
          "[mcp_servers]\nchorus.f = 1.10\n",
          "[mcp_servers.chorus.tools.a]\n",
        ),
        joined(oneOf("[mcp_servers.other]\n", '[ mcp_servers . "chorus" ] # Ours\n'), tomlRows),
      ),
      fc.oneof(fc.constant(""), joined("\n\n[[profiles]]\n", tomlRows)),
    ),
    ours: { mcp_servers: { chorus: { url } } },
  },
  {
    kind: "env",
    text: someOf("A=007\n", "export B = 'x y' # why\n", 'C="one\nCHORUS_URL=two\n"\n', "# CHORUS_API_KEY=no\n", "\n"),
    ours: { CHORUS_URL: agent.url, CHORUS_API_KEY: agent.key },
  },
] as const;

/** As one editor or several have saved it. */
const saving = fc
  .record({ bom: oneOf("", "\uFEFF"), ends: oneOf(["\n"], ["\r\n"], ["\n", "\r\n", "\r\n"]), isCut: fc.boolean() })
  .map(({ bom, ends, isCut }) => (text: string) => {
    let line = 0;
    return bom + (isCut ? text.replace(/\n+$/, "") : text).replaceAll("\n", () => ends[line++ % ends.length]);
  });

/** The settings without their lists, which may grow, and their empty values, which may be filled. */
function fixedPartOf(value) {
  if (value?.constructor && value.constructor !== Object) return value;
  if (typeof value !== "object") return value;
  const kept = Object.entries(value ?? {}).filter(([, each]) => each !== null && !Array.isArray(each));
  return Object.fromEntries(kept.map(([key, each]) => [key, fixedPartOf(each)]));
}

test.for(GENERATED)(
  "$kind: an install only adds bytes, a second adds none, and a reviewer goes without a trace",
  { timeout: 120_000 },
  async ({ kind, text, ours }) => {
    const install = installerOf(kind);
    const read = (saved: string) => FILES[kind].read(saved.replace("\uFEFF", ""));
    const property = fc.asyncProperty(text, saving, async (typed, save) => {
      const before = save(typed);
      const after = await install(before);

      expect(lostFrom(before, after)).toBe("");
      expect(read(after)).toMatchObject(ours);
      expect(read(after)).toMatchObject(fixedPartOf(read(before)));
      if (/\r/.test(before) && !/(?<!\r)\n/.test(before)) expect(after).not.toMatch(/(?<!\r)\n/);
      expect(await install()).toBe(after);

      const reviewed = await install(undefined, { reviewer });
      expect(lostFrom(after, reviewed)).toBe("");
      // Claude Code's rule for the reviewers' server stays, and allows nothing once that server is gone.
      expect(await install()).toBe(kind === "settings" ? reviewed : after);
    });
    await fc.assert(property, { seed: 13, numRuns: 20 });
  },
);

describe("Hermes", () => {
  const HEADERS = `    headers:\n      Authorization: Bearer \${CHORUS_API_KEY}\n      X-Chorus-Reply-Bytes: "36000"\n      X-Chorus-Refusals: text\n`;
  const ENTRY = `  chorus:\n    url: ${url}\n${HEADERS}`;
  const SERVERS = `mcp_servers:\n${ENTRY}`;
  const PLUGINS = "plugins:\n  enabled:\n    - chorus\n";

  test("another server's numbers stay as they were typed, and its comments stay with it", async () => {
    const other = "mcp_servers:\n  aws:\n    env:\n      ACCOUNT: 012345678901\n      REV: 1234e56\n    # args: []\n";
    expect(await installerOf("hermes")(other)).toBe(other + ENTRY + PLUGINS);
  });

  test.each([
    ["plugins: null # none\n", "plugins: # none\n  enabled:\n    - chorus\n"],
    ["plugins:\n  ~\n", PLUGINS],
    ["plugins: {enabled: , a}\n", 'plugins: {enabled: ["chorus"] , a}\n'],
    ["plugins: {enabled}\n", 'plugins: {enabled: ["chorus"]}\n'],
    [`${PLUGINS}  disabled:\n  - chorus\n`, `${PLUGINS}  disabled: []\n`],
    [`${PLUGINS}  disabled: [chorus, 007, 'chorus']\n`, `${PLUGINS}  disabled: [007]\n`],
    ["a: &a [007]\nplugins:\n  enabled: *a\n", 'a: &a [007]\nplugins:\n  enabled: [007, "chorus"]\n'],
    [
      "a: &a {enabled: [007]}\nplugins:\n  <<: *a\n",
      'a: &a {enabled: [007]}\nplugins:\n  <<: *a\n  enabled: [007, "chorus"]\n',
    ],
  ])("%j becomes %j", async (before, after) => {
    expect(await installerOf("hermes")(SERVERS + before)).toBe(SERVERS + after);
  });

  test("an entry written by hand keeps its comments, and loses each copy of a repeated key", async () => {
    const before = `mcp_servers:\n  chorus:\n    command: a\n    url: 'http://old' # mine\n    args:\n    - b\n    command: c # gone\n${PLUGINS}`;
    expect(await installerOf("hermes")(before)).toBe(
      `mcp_servers:\n  chorus:\n    url: ${url} # mine\n    # gone\n${HEADERS}${PLUGINS}`,
    );
  });

  test("an older release's list of the reviewers' tools is replaced", async () => {
    const install = installerOf("hermes");
    const current = await install("", { reviewer });
    expect(await install(current.replace("chorus_search", "chorus_gone"), { reviewer })).toBe(current);
  });

  test.each([
    ["plugins:\n  enabled: &both []\n  disabled: *both\n", "plugins.enabled cannot be changed"],
    ["a: &a {command: x}\nmcp_servers:\n  chorus:\n    <<: *a\n", "mcp_servers.chorus.command cannot be changed"],
    ["plugins: *nowhere\n", "an alias"],
  ])("%j is refused in words, and stays", async (text, cause) => {
    const install = installerOf("hermes");
    await expect(install(text)).rejects.toThrow(cause);
    expect(readFileSync(install.file, "utf8")).toBe(text);
  });
});

describe("Claude Code", () => {
  test.each([
    [
      '{"permissions": {"allow": ["a"]}, "permissions": {"allow": ["b"]}}',
      '{"permissions": {"allow": ["a"]}, "permissions": {"allow": ["b", "mcp__chorus__*"]}}',
    ],
    ['{\n  "permissions": null\n}', '{\n  "permissions": {\n    "allow": [\n      "mcp__chorus__*"\n    ]\n  }\n}'],
    [
      '{\n\t"permissions": {\n\t\t"allow": null\n\t}\n}\n',
      '{\n\t"permissions": {\n\t\t"allow": [\n\t\t\t"mcp__chorus__*"\n\t\t]\n\t}\n}\n',
    ],
    [
      "// Nothing yet\n",
      '// Nothing yet\n{\n  "permissions": {\n    "allow": [\n      "mcp__chorus__*"\n    ]\n  }\n}\n',
    ],
  ])("the rule goes where the client reads it in %j", async (before, after) => {
    expect(await installerOf("settings")(before)).toBe(after);
  });

  test.each([
    ['{"permissions": []}', "permissions must be a table of settings"],
    ['{"permissions": {"allow": 5}}', "permissions.allow must be a list"],
    ["[]", "it must be a table of settings"],
    ['{\n"permissions": ', "its end is not valid JSON"],
  ])("%j is refused in words", async (text, cause) => {
    await expect(installerOf("settings")(text)).rejects.toThrow(cause);
  });

  test("a link whose file does not exist yet stays a link", async () => {
    const install = installerOf("settings");
    symlinkSync("../dotfiles/settings.json", install.file);
    expect(await install()).toContain("mcp__chorus__*");
    expect(lstatSync(install.file).isSymbolicLink()).toBe(true);
  });
});

test.each([
  ["state", '{"mcpServers": {"chorus": {"headers": null}}}', { mcpServers: { chorus: { type: "http" } } }],
  ["state", '{"mcpServers": {"chorus": null}}', { mcpServers: { chorus: { type: "http" } } }],
  ["hooks", '{"hooks": null}', { hooks: { PreToolUse: [{}, {}] } }],
  ["hooks", '{"hooks": {"PreToolUse": [null]}}', { hooks: { PreToolUse: [null, {}, {}] } }],
  ["openCode", '{"mcp": {"chorus": {"url": "old", "headers": null}}}', { mcp: { chorus: { url } } }],
  ["openClaw", "{mcp: {servers: null}, plugins: {load: null}}", { mcp: { servers: { chorus: { url } } } }],
] as const)("%s: null counts as nothing in %s", async (kind, text, ours) => {
  expect(readJson(await installerOf(kind)(text))).toMatchObject(ours);
});

test("OpenCode's file changes only in the entry's server and keys", async () => {
  const install = installerOf("openCode");
  const entry = (server: string, headers: string) =>
    `{ "n":1.10,\r\n"mcp":{"chorus":{"url":"${server}", /* mine */ "headers":{${headers}}}}\n}`;
  const before = entry("http://old", '"Authorization":"a","X":"1" /* x */,"Authorization":"b"');

  expect(await install(before)).toBe(entry(url, '"X":"1" /* x */'));
  expect(await install("")).toBe("");
});

test.each([
  [
    "a heading",
    '[mcp_servers.chorus]\ncommand = "x"\n\n[mcp_servers.chorus.http_headers]\nAuthorization = "cho_old"\n',
  ],
  ["dotted keys", 'mcp_servers.chorus.env.A = "cho_old"\nmcp_servers.chorus.env.B = "cho_old"\n'],
  ["an inline table", 'mcp_servers = { chorus = { env.A = "cho_old", env.B = "2", url = "cho_old" } }\n'],
])("Codex's entry loses its old key where it is written with %s", async (_, entry) => {
  const other = "\n[other] # Mine\nf = 1.10\n";
  const after = await installerOf("codex")(entry + other);

  expect(after).toContain(other);
  expect(Object.keys(parseToml(after).mcp_servers.chorus).sort()).toEqual([
    "default_tools_approval_mode",
    "http_headers_helper",
    "http_headers_helper_env_vars",
    "url",
  ]);
  expect(after).not.toContain("cho_old");
});

test.each([
  ["", "LIMIT\n"],
  ["# About a\n[a]\n", "LIMIT\n\n# About a\n[a]\n"],
  ["#:schema x\n\n# About a\n[a]\n", "#:schema x\n\nLIMIT\n\n# About a\n[a]\n"],
  ['model = "m"\n\n[a]\n', 'model = "m"\nLIMIT\n\n[a]\n'],
  ["tool_output_token_limit = 5 # Mine\n", "tool_output_token_limit = 5 # Mine\n"],
])("Codex's limit on a tool's result goes above the tables of %j, unless it is there", async (before, after) => {
  const [top] = (await installerOf("codex")(before)).split("\n[mcp_servers.chorus]");
  expect(top).toBe(after.replace("LIMIT", "tool_output_token_limit = 10000"));
});

test("in .env only our values change", async () => {
  const env = (server: string, key: string, second: string) =>
    `DIR='C:\\dir\\'\r\nCHORUS_URL=${server} # mine\n${second}export CHORUS_API_KEY = '${key}'\r\nCHORUS_WAKES=no`;
  expect(await installerOf("env")(env("", "cho_old", "CHORUS_REVIEWER_API_KEY=cho_old\r\n"))).toBe(
    env(agent.url, agent.key, ""),
  );
});
