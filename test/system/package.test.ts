import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, inject, test } from "vitest";
import { goThroughFirstNight } from "../browser/first-night.ts";
import { signIn } from "../support/clients.ts";
import { bubblewrapPath, chromiumPath, gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { BUILT_IN, distDir, runChorus } from "../support/server-process.ts";
import { followDockerfile } from "./dockerfile.ts";
import { callTool, createAgentKey, projectNames, started } from "./helpers.ts";

const INSTALL_TIMEOUT_MS = 600_000;

/** Git's variables are dropped: inside a hook they would point these commands at the real repository. */
async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const npm = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
  return (await promisify(execFile)(program, args, { cwd, env: { ...env, ...inject("proxyVariables"), ...npm } }))
    .stdout;
}

/**
 * The working tree as it is now, committed or not. Of what is built it has all but the server, since the image's test
 * is the one that pays for building the web app.
 */
function copyOfSources(): string {
  const copy = scratchDir("sources");
  const left = [".git", "node_modules", "dist", "cdk.out", ".programs", ".dev-data", ".env"];
  const options = { recursive: true, filter: (path) => path === distDir || !left.includes(basename(path)) };
  cpSync(".", copy, options);
  cpSync(distDir, join(copy, "dist"), options);
  rmSync(join(copy, "dist/chorus.js"));
  return copy;
}

async function expectWorkingServer(url: string, login = {}) {
  const page = await (await fetch(`${url}/projects`)).text();
  const [, script] = /<script[^>]* type="module"[^>]* src="([^"]+)"/.exec(page) ?? [];
  expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");

  const person = await signIn(url, login);
  const name = crypto.randomUUID();
  await person.api.createProject({ name });
  expect(await projectNames(person)).toContain(name);
  const listed = await callTool(url, await createAgentKey(person), "chorus_list_projects");
  expect(listed.content[0].text).toContain(name);
}

// On Windows, npm and the commands that it installs start only through a shell.
describe.skipIf(process.platform === "win32")("outside the checkout", { timeout: INSTALL_TIMEOUT_MS }, () => {
  test("the Dockerfile's commands make a server that prints a password of its own, and passes its health check", async () => {
    const image = await followDockerfile("runtime", (cwd, command) => run(cwd, "sh", "-c", command));
    expect(image.user).toBe("node");
    expect(existsSync(join(image.workdir, "node_modules/vite"))).toBe(false);

    const PATH = [join(image.root, "usr/local/bin"), dirname(process.execPath)].join(delimiter);
    const env = { ...image.env, PATH, PORT: "0", ...BUILT_IN };
    const server = await started({ command: image.command, cwd: image.workdir, env });
    const [, password] = await server.printed(/Sign in +\S+ \/ (\S{16,})/);
    expect(server.dataDir).toBe(join(image.root, "app/data"));
    await expectWorkingServer(server.url, { password });

    const check = async () =>
      (await runChorus({ command: image.healthCheck, env: { PORT: String(server.port) } })).code;
    expect(await check()).toBe(0);
    expect(await server.stop()).toEqual({ code: 0, signal: null });
    expect(await check()).toBe(1);
  });

  // The second install finds the dependencies in place, and the later starts their database.
  const folder = scratchDir("installed");
  const installed = join(folder, "node_modules/.bin/chorus");
  const CHORUS_DATA_DIR = scratchDir("data");
  writeFileSync(join(folder, "package.json"), "{}");

  async function expectWorkingInstall(source: string) {
    await run(folder, "npm", "install", source);
    expect(readFileSync(join(folder, "package.json"), "utf8")).toContain(basename(source));
    expect(existsSync(join(folder, "node_modules/vite"))).toBe(false);
    const server = await started({ command: [installed], env: { CHORUS_DATA_DIR } });
    await expectWorkingServer(server.url);
    await server.stop();
  }

  test("`npm start` builds what it needs and stops on a signal, and `npm pack` gives a working command", async () => {
    const sources = copyOfSources();
    symlinkSync(resolve("node_modules"), join(sources, "node_modules"));

    const env = { PATH: process.env.PATH, npm_config_update_notifier: "false", CHORUS_DATA_DIR };
    const server = await started({ command: ["npm", "start"], cwd: sources, env });
    expect(await server.stop()).toEqual({ code: 0, signal: null });
    expect(server.output()).toContain("Stopped");

    const packed = scratchDir("packed");
    const [{ filename, files }] = JSON.parse(await run(sources, "npm", "pack", "--json", "--pack-destination", packed));
    const paths = files.map((file) => file.path);
    expect(paths).toEqual(expect.arrayContaining(["LICENSE", expect.stringMatching(/^dist\/template-.*\.tgz$/)]));
    expect(paths.filter((path) => path.includes("/") && !/^dist\/[^.]/.test(path))).toEqual([]);
    await expectWorkingInstall(join(packed, filename));
  });

  test.skipIf(!gitPath || !chromiumPath || !bubblewrapPath)(
    "with that command, a repository with tests gets to a shipped idea with no key pasted and no file edited",
    async () => {
      expect(existsSync(installed), "The test before this one installs it").toBe(true);
      await goThroughFirstNight([installed]);
    },
  );

  test.skipIf(!gitPath)("installing from a Git URL gives a working command", async () => {
    const repository = copyOfSources();
    // With the web app built, the clone can do without its libraries, whose install the image's test has paid for.
    const manifest = JSON.parse(readFileSync("package.json", "utf8"));
    const { tsx, esbuild } = manifest.devDependencies;
    manifest.devDependencies = { tsx, esbuild };
    manifest.scripts.build += " --skip-web";
    writeFileSync(join(repository, "package.json"), JSON.stringify(manifest));

    const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    await run(repository, "git", "init");
    await run(repository, "git", "config", "core.compression", "0");
    await run(repository, "git", "add", ".");
    // The template takes longer than all the rest. A fresh checkout's `npm ci` builds it by the same script.
    await run(repository, "git", "add", "--force", "dist/web", "src/db/embedded");
    await run(repository, "git", ...author, "commit", "--quiet", "--message", "Sources");

    await expectWorkingInstall(`git+${pathToFileURL(repository)}`);
  });
});
