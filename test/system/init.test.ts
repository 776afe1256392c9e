import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { visitor } from "../sign-in/visitor.ts";
import { bubblewrapPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { served } from "./commands.ts";
import { git, scratchRepository, writeFiles } from "./daemon/git.ts";
import { createMachine } from "./daemon/machine.ts";
import { CODE, terminalOn } from "./init.ts";

const FILES = { "price.js": "module.exports = 10;\n", "test.js": 'require("assert").equal(require("./price"), 10);\n' };
const MANIFEST = JSON.stringify({ scripts: { test: "node test.js" } });
const SETTINGS = "checks:\r\n  test: node test.js\r\n";

async function scene(files = FILES) {
  const world = await createWorld();
  const { url } = await served(world);
  const machine = await createMachine(url, files);
  const terminal = terminalOn(machine, "codex");
  const init = ["init", "--url", url, "--yes"];
  return {
    ...terminal,
    world,
    url,
    init,
    repository: machine.repository,
    git: (...args: string[]) => git(machine.repository, ...args),
    names: async (list: string) => (await world.lead.api[list]()).rows.map(({ name }) => name).sort(),
    async decided(approve: boolean, args = init) {
      const started = terminal.start(args);
      const [, code] = await started.printed(CODE);
      await visitor(world.send, world.lead.cookie).post("/auth/setup/decision", { code, approve });
      return { ...(await started.exited), output: started.output() };
    },
    async withKey(): Promise<{ env: object }> {
      return { env: { CHORUS_API_KEY: (await world.agent("pm")).key } };
    },
  };
}

const needsSandbox = test.skipIf(!bubblewrapPath);

needsSandbox(
  "init again, in a second clone and in a second repository asks nothing and duplicates nothing",
  async () => {
    const { decided, run, init, repository, names, saved, ...here } = await scene({
      ...FILES,
      "chorus.yaml": SETTINGS,
    });
    const remote = scratchDir("remote");
    git(remote, "clone", "--bare", repository, ".");
    here.git("remote", "add", "origin", remote);
    const head = here.git("rev-parse", "HEAD");

    expect(await decided(false)).toMatchObject({ code: 2, output: expect.stringContaining("denied") });
    expect(await names("listAgents")).toEqual([]);
    const { code, output } = await decided(true, [...init, "--project", "Shop"]);
    expect(code, output).toBe(0);
    expect(output).toMatch(/ok +Client +Codex.*ok +Checks +node test.js passed/s);
    expect(output).not.toContain("cho_");

    const clone = scratchDir("clone");
    git(clone, "clone", remote, ".");
    await run(["init"]);
    expect(await run(["init"], { cwd: clone })).toContain('"Shop" is built here');
    const other = { cwd: scratchRepository() };
    expect(await run(["init"], { ...other, code: 2 })).toContain("Give --project, or --yes");
    expect(await run(["init", "--project", "shop"], { ...other, code: 2 })).toContain("built in another repository");
    expect(await run(["init", "--project", "proj"], other)).toContain("main has no chorus.yaml");

    expect(await names("listProjects")).toEqual(["Project", "Shop"]);
    expect(await names("listAgents")).toEqual([expect.stringMatching(/^Builder/), expect.stringMatching(/^Reviewer/)]);
    expect([here.git("rev-parse", "HEAD"), here.git("status", "--porcelain")]).toEqual([head, ""]);

    // A second saved agent does not make the daemon's choice ambiguous.
    await run(["login"], await here.withKey());
    const daemon = here.start(["daemon"]);
    await daemon.printed(/Client +Codex \(\/.*"Shop" is built here/s);
    await daemon.printed(/Reviewer on .* is waiting for reviews/);
    expect(saved().agents).toHaveLength(2);
  },
);

needsSandbox(
  "a file that fails is not committed, and one that passes is committed alone, beside any edits",
  async () => {
    const { run, init, repository, withKey, git } = await scene();
    const key = await withKey();
    writeFiles(repository, { "staged.js": "1", "price.js": "module.exports = 11;\n" });
    git("add", "staged.js");
    const edits = git("status", "--porcelain");

    writeFiles(repository, { "chorus.yaml": "checks:\n  test: node staged.js\n" });
    expect(await run(init, { ...key, code: 1 })).toMatch(/fault +Checks.*Cannot find module.*not committed/s);
    writeFiles(repository, { "chorus.yaml": "check: node test.js\n" });
    expect(await run(init, { code: 1, ...key })).toMatch(/fault +Settings +chorus.yaml, line 1/);
    writeFiles(repository, { "chorus.yaml": SETTINGS });
    await run([...init, "--no-commit"], key);
    expect(git("log", "--format=%s")).toBe("Start");

    await run(init, key);
    expect(git("show", "--format=%an", "--name-only")).toBe("Lead\n\nchorus.yaml");
    expect(git("status", "--porcelain")).toBe(edits);
    expect(readFileSync(join(repository, "chorus.yaml"), "utf8")).toBe(SETTINGS);
  },
);

needsSandbox("on another branch, the proposal fits the base and is committed there", async () => {
  const { run, init, repository, withKey, git } = await scene({ ...FILES, "package.json": MANIFEST });
  git("switch", "-c", "feature");
  git("rm", "package.json");
  git("commit", "-m", "Feature");
  await run(init, await withKey());
  expect(git("show", "main:chorus.yaml")).toContain("test: npm test");
  expect([git("branch", "--show-current"), git("status", "--porcelain")]).toEqual(["feature", ""]);
  expect(existsSync(join(repository, "chorus.yaml"))).toBe(false);
});

needsSandbox("doctor names each fault with its remedy, and init mends a revoked key", async () => {
  const { decided, run, saved, world, repository, git } = await scene({ ...FILES, "chorus.yaml": SETTINGS });
  expect(await run(["doctor", "--no-checks"], { code: 1 })).toMatch(/fault +Agent .*Run chorus init/);
  await decided(true);
  expect(await run(["doctor"])).not.toMatch(/fault|warning|skipped/);

  const CODEX_HOME = scratchDir("codex");
  const entries = [
    '[mcp_servers.chorus]\ndefault_tools_approval_mode = "approve"\ntools.chorus_ask.approval_mode = "prompt"',
    '[mcp_servers.chorus-reviewer]\nurl = "x"\n[mcp_servers.other]\nurl = "x"',
  ];
  writeFiles(CODEX_HOME, { "config.toml": entries.join("\n") });
  expect((await run(["doctor", "--no-checks"], { env: { CODEX_HOME } })).match(/warning +Client.*\n.*/g)).toEqual([
    expect.stringMatching(/asks before.*approval_mode = "approve" under \[mcp_servers.chorus.tools.chorus_ask]/s),
    expect.stringMatching(/asks before.*"approve" under \[mcp_servers.chorus-reviewer] in .*config.toml/s),
    expect.stringMatching(/may cut.*tool_output_token_limit = 10000/s),
  ]);

  const [{ reviewer }] = saved().agents;
  const { api } = world.lead;
  await api.revokeApiKey({ keyUuid: (await api.getAgent({ agentUuid: reviewer.uuid })).keys[0].uuid });
  const [{ uuid: projectUuid }] = (await api.listProjects()).rows;
  await api.linkRepository({ projectUuid, repositoryUuid: null });
  writeFiles(repository, { "chorus.yaml": "checks:\n  test: no-such-program\n" });
  git("commit", "-am", "Break");
  const faults = await run(["doctor"], { code: 1, env: { CHORUS_CODEX_PATH: "/nowhere" } });
  expect(faults).toMatch(
    /fault +Reviewer .*\n +Run chorus init.\nfault +Project .*\n +Run chorus init.\nfault +Client/,
  );
  expect(faults).toMatch(/fault +Checks.*A program is missing/s);
  expect(await run(["doctor"], { code: 1, env: { CHORUS_BWRAP_PATH: "/nowhere" } })).toMatch(
    /fault +Sandbox .*Install bubblewrap.*skipped +Checks/s,
  );

  git("reset", "--hard", "HEAD~");
  expect(await decided(true)).toMatchObject({ code: 0 });
  await run(["doctor", "--no-checks"]);
  expect(saved().agents).toMatchObject([{ reviewer: { uuid: reviewer.uuid } }]);
});
