import { execFile } from "node:child_process";
import { cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { gitPath } from "../support/programs.ts";
import { createAgentKey, signIn } from "../support/rest.ts";
import { scratchDir } from "../support/scratch.ts";
import { callTool, projectNames, started } from "./helpers.ts";

const INSTALL_TIMEOUT_MS = 600_000;

/** Git's variables are dropped: inside a hook they would point these commands at the real repository. */
async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  return (await promisify(execFile)(program, args, { cwd, env: { ...env, npm_config_prefer_offline: "true" } })).stdout;
}

/** The working tree as it is now, committed or not, without what has been built or installed. */
function copyOfSources(): string {
  const copy = scratchDir("sources");
  const left = [".git", "node_modules", "dist", ".dev-data", ".env"];
  cpSync(".", copy, { recursive: true, filter: (path) => !left.includes(basename(path)) });
  return copy;
}

async function expectWorkingInstall(source: string) {
  const folder = scratchDir("installed");
  writeFileSync(join(folder, "package.json"), "{}");
  await run(folder, "npm", "install", "--no-audit", "--no-fund", source);
  expect(existsSync(join(folder, "node_modules/vite"))).toBe(false);

  const { url } = await started({ command: [join(folder, "node_modules/.bin/chorus")] });

  const page = await (await fetch(`${url}/projects`)).text();
  const [, script] = /<script[^>]* type="module"[^>]* src="([^"]+)"/.exec(page) ?? [];
  expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");

  const person = await signIn(url);
  await person.request("POST", "/projects", { name: "Installed" });
  expect(await projectNames(person)).toEqual(["Installed"]);
  const listed = await callTool(url, await createAgentKey(person), "chorus_list_projects");
  expect(listed.content[0].text).toContain("Installed");
}

// On Windows, npm and the commands that it installs start only through a shell.
describe.skipIf(process.platform === "win32")("outside the checkout", { timeout: INSTALL_TIMEOUT_MS }, () => {
  test("`npm start` builds what it needs and stops on a signal, and `npm pack` gives a working command", async () => {
    const sources = copyOfSources();
    symlinkSync(resolve("node_modules"), join(sources, "node_modules"));

    const env = { PATH: process.env.PATH, npm_config_update_notifier: "false" };
    const server = await started({ command: ["npm", "start"], cwd: sources, env });
    expect(await server.stop()).toEqual({ code: 0, signal: null });
    expect(server.output()).toContain("Stopped");

    const packed = scratchDir("packed");
    const [{ filename, files }] = JSON.parse(await run(sources, "npm", "pack", "--json", "--pack-destination", packed));
    const outsideDist = files.map((file) => file.path).filter((path) => !/^dist\/[^.]/.test(path));
    expect(outsideDist).toContain("LICENSE");
    expect(outsideDist.filter((path) => path.includes("/"))).toEqual([]);
    await expectWorkingInstall(join(packed, filename));
  });

  test.skipIf(!gitPath)("installing from a Git URL gives a working command", async () => {
    const repository = copyOfSources();
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    await run(repository, "git", "init");
    await run(repository, "git", "add", ".");
    await run(repository, "git", ...author, "commit", "--quiet", "--message", "Sources");

    await expectWorkingInstall(`git+${pathToFileURL(repository)}`);
  });
});
