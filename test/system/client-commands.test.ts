import { existsSync, mkdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Refusal, Unreachable } from "../../src/client/errors.ts";
import { rest } from "../../src/client/rest.ts";
import { saveAgent } from "../../src/client/save.ts";
import { freePort } from "../support/ports.ts";
import { test } from "../support/world.ts";
import { createHome, served, serving } from "./commands.ts";

const CONFIG = ".chorus/config.json";

function failure(code: number, words: RegExp) {
  return { code, stdout: "", stderr: expect.stringMatching(words) };
}

test("login checks a key and saves it privately, keeping the rest of the file; no command prints it", async ({
  world,
}) => {
  const { url } = await served(world);
  const [first, second] = [await world.agent("pm", { name: "Planner" }), await world.agent()];
  const home = createHome();
  const path = join(home.path, CONFIG);
  const stale = { name: "Old name", uuid: first.uuid, url, key: "cho_old", note: "mine" };
  home.write(CONFIG, `\uFEFF${JSON.stringify({ theme: "dark", agents: [stale] })}\r\n`);

  const runs = [
    await home.chorus(["login", "--url", `${url}/api/mcp/`, "--api-key", ` ${first.key}\n`]),
    await home.chorus(["mcp", "whoami"]),
    await home.chorus(["login"], { env: { CHORUS_API_KEY: second.key } }),
    await home.chorus(["agents"]),
    await home.chorus(["agents", "remove", second.name.toUpperCase()]),
  ];

  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [0, ""]));
  expect(JSON.parse(runs[1].stdout)).toMatchObject({ uuid: first.uuid, name: "Planner", url });
  expect(runs[3].stdout).toBe(`Planner  ${first.uuid}  ${url}\nAgent 1  ${second.uuid}  ${url}\n`);
  expect(JSON.stringify(runs)).not.toContain("cho_");
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({
    theme: "dark",
    agents: [{ ...stale, name: "Planner", key: first.key }],
  });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("login saves nothing for a bad key, asks nothing without a terminal, and leaves a damaged file alone", async ({
  world,
}) => {
  const { url } = await served(world);
  const home = createHome();

  expect(await home.chorus(["login", "--url", url, "--api-key", "cho_wrong"])).toEqual(
    failure(2, /unknown, expired or revoked/),
  );
  expect(await home.chorus(["login"])).toEqual(failure(2, /--url.*--api-key/));
  expect(existsSync(join(home.path, CONFIG))).toBe(false);

  home.write(CONFIG, '{"agents": [{"key": cho_secret');
  const refused = await home.chorus(["login", "--url", url, "--api-key", (await world.agent()).key]);
  expect(refused).toEqual(failure(2, /config\.json is not valid JSON/));
  expect(refused.stderr).not.toContain("secret");
  expect(readFileSync(join(home.path, CONFIG), "utf8")).toBe('{"agents": [{"key": cho_secret');
});

test("agents that are saved at the same moment are all kept, and a killed command's lock stops none", async ({
  world,
}) => {
  const { url } = await served(world);
  const { uuid, key } = await world.agent();
  // As on Alpine, where the system's lock has no build.
  const home = createHome({ NODE_OPTIONS: "--no-addons" });
  const path = join(home.path, CONFIG);
  mkdirSync(`${path}.lock`, { recursive: true });
  utimesSync(`${path}.lock`, 0, 0);
  const uuids = [uuid];

  let login: unknown;
  void home.chorus(["login", "--url", url, "--api-key", key]).then((run) => (login = run));
  while (!login) {
    uuids.push(`other-${uuids.length}`);
    await saveAgent({ name: "Other", uuid: uuids.at(-1), url, key: "cho_other" }, path);
  }

  expect(login).toMatchObject({ code: 0, stderr: "" });
  expect(
    JSON.parse(readFileSync(path, "utf8"))
      .agents.map((agent) => agent.uuid)
      .sort(),
  ).toEqual(uuids.sort());
});

test("mcp call sends a file's text exactly, and prints the result unchanged", async ({ world }) => {
  const { url } = await served(world);
  const pm = await world.agent("pm");
  const home = createHome({ CHORUS_URL: url, CHORUS_API_KEY: pm.key });
  const content = `\uFEFF# 设计 🎉\r\n\r\n"quoted" \\n $HOME \`x\` a=b\n${"长".repeat(200_000)}\n\n`;
  home.write("a=b.md", content);
  home.write("args.json", `\uFEFF{"projectUuid": "${world.projectUuid}", "type": "prd", "title": "Replaced"}\r\n`);

  const create = ["mcp", "call", "chorus_pm_create_document", "--args-file", "args.json"];
  const created = await home.chorus([...create, "--arg", "title=1.10", "--arg-file", "content=a=b.md"]);
  const documentUuid = JSON.parse(created.stdout).uuid;
  const update = ["mcp", "call", "chorus_pm_update_document", JSON.stringify({ documentUuid })];
  await home.chorus([...update, "--arg", "expectedVersion=1", "--arg-file", "content=-"], { input: "[1]\n" });
  const read = await home.chorus([
    "mcp",
    "call",
    "chorus_get_document",
    "--arg",
    `documentUuid=${documentUuid}`,
    "--arg",
    "version=1",
  ]);

  expect(JSON.parse(read.stdout)).toMatchObject({ title: "1.10", content });
  expect(read).toEqual({
    code: 0,
    stdout: await pm.text("chorus_get_document", { documentUuid, version: 1 }, { "x-chorus-reply-bytes": "all" }),
    stderr: "",
  });
  expect(await pm.api.getDocument({ documentUuid })).toMatchObject({ version: 2, content: "[1]\n" });
});

test("a refused tool exits with 1, and a wrong command, a bad key or no connection with 2", async ({ world }) => {
  const { url } = await served(world);
  const home = createHome({ CHORUS_URL: url, CHORUS_API_KEY: (await world.agent()).key });
  home.write("utf16.md", Buffer.from("\uFEFFtext", "utf16le"));
  const call = ["mcp", "call", "chorus_get_task"];
  const cases: [string[], number, RegExp][] = [
    [[...call, "--arg", `taskUuid=${world.projectUuid}`], 1, /Task not found/],
    [["mcp", "call"], 2, /missing required argument 'tool'/],
    [[...call, "{oops"], 2, /not valid JSON/],
    [[...call, "[]"], 2, /must be a JSON object/],
    [[...call, "--arg", "taskUuid"], 2, /--arg takes/],
    [[...call, "--arg", "a=1", "--arg-file", "a=-"], 2, /a is given twice/],
    [[...call, "--args-file", "-", "--arg-file", "a=-"], 2, /read once/],
    [[...call, "--arg-file", "a=missing.md"], 2, /missing\.md cannot be read/],
    [[...call, "--arg-file", "a=utf16.md"], 2, /not UTF-8/],
    [[...call, "--api-key", "cho_wrong"], 2, /unknown, expired or revoked/],
    [[...call, "--url", `http://127.0.0.1:${await freePort()}`], 2, /Cannot reach Chorus.*ECONNREFUSED/],
  ];
  for (const [args, code, words] of cases) expect(await home.chorus(args)).toEqual(failure(code, words));
});

test("mcp list shows the tools that the key may call, with their arguments", async ({ world }) => {
  const { url } = await served(world);
  const agent = await world.agent();
  const { stdout } = await createHome().chorus(["mcp", "list", "--url", url, "--api-key", agent.key]);

  const names = stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t")[0]);
  expect(names).toEqual((await agent.rpc("tools/list")).tools.map(({ name }) => name));
  expect(stdout).toContain("chorus_get_task_context\t{taskUuid, maxBytes?, part?}\t");
});

test("a key follows no redirect, and neither a stranger's page nor silence passes for an answer", async () => {
  const reached: string[] = [];
  const elsewhere = await serving((request) => {
    reached.push(request.url);
    return new Response("<html>");
  });
  const ask = (url: string, fields = {}) => rest({ url, key: "cho_key", ...fields }, "GET", "/auth/me");

  await expect(ask(await serving(() => Response.redirect(elsewhere, 307)))).rejects.toThrow(/redirects to/);
  expect(reached).toEqual([]);
  await expect(ask(elsewhere)).rejects.toThrow(Refusal);

  const stalls = await serving(
    () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from("{")) })),
  );
  await expect(ask(stalls, { timeoutMs: 100 })).rejects.toThrow(Unreachable);
  await expect(ask(stalls, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: "TimeoutError" });
});
