import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, vi } from "vitest";
import { findProgram } from "../clients/support/programs.ts";
import { freePort } from "../support/ports.ts";
import { watch } from "../support/processes.ts";
import { gitPath } from "../support/programs.ts";

const NOBODY = 65534;

/** A throwaway Gitea on loopback, which shows nothing to visitors and gives at most three items a page. */
export async function startGitea() {
  const program = process.env.CHORUS_TEST_GITEA ?? findProgram("gitea");
  if (!program)
    throw new Error("Put gitea on PATH, or name it in CHORUS_TEST_GITEA. CONTRIBUTING.md says how to get it.");
  const home = await mkdtemp(join(tmpdir(), "chorus-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[api]
MAX_RESPONSE_ITEMS = 3
[cron.update_checker]
ENABLED = false
`;
  const config = join(home, "app.ini");
  await writeFile(config, settings);
  // Gitea refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [home, config]) await chown(path, user.uid, user.gid);
  const options = { ...user, cwd: home, env: { HOME: home, USER: "git", PATH: `${dirname(gitPath)}:/usr/bin:/bin` } };
  const run = async (...args: string[]) =>
    (await promisify(execFile)(program, ["--config", config, ...args], options)).stdout;

  async function tokenOf(name: string, scopes: string) {
    const flags = ["--username", name, "--token-name", randomUUID(), "--scopes", scopes, "--raw"];
    return /\b[0-9a-f]{40}\b/.exec(await run("admin", "user", "generate-access-token", ...flags))[0];
  }

  async function addUser(name: string) {
    const flags = ["--username", name, "--email", `${name}@example.test`, "--random-password"];
    await run("admin", "user", "create", ...flags, "--must-change-password=false");
    const token = await tokenOf(name, "all");
    return async (method: string, path: string, body?: object) => {
      const headers = { authorization: `token ${token}`, "content-type": "application/json" };
      const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    };
  }

  await run("migrate");
  const [asOwner, asReviewer] = [await addUser("owner"), await addUser("reviewer")];
  const token = await tokenOf("owner", "write:repository");
  const running = watch(spawn(program, ["--config", config, "web"], options));
  await vi.waitFor(() => fetch(`${url}/api/healthz`), { timeout: 60_000 });

  return {
    url,
    /** The owner's, with only the scope that the docs ask for. */
    token,
    tokenOf,

    /** A private, empty repository of the owner's, to which the reviewer may write. */
    async repository() {
      const name = `shop-${randomUUID().slice(0, 8)}`;
      const path = `/repos/owner/${name}`;
      await asOwner("POST", "/user/repos", { name, private: true, default_branch: "main" });
      await asOwner("PUT", `${path}/collaborators/reviewer`, { permission: "write" });
      const owner = (method: string, rest: string, body?: object) => asOwner(method, path + rest, body);
      const remote = `${url}/owner/${name}.git`;
      return {
        name,
        remote,
        /** For the test's own git. */
        signedIn: remote.replace("//", `//owner:${token}@`),
        owner,
        reviewer: (method: string, rest: string, body?: object) => asReviewer(method, path + rest, body),
        /** Gitea refuses until it has worked out, in the background, that the pull request can be merged. */
        squash: (number: number, fields: object = {}) =>
          expect
            .poll(() => owner("POST", `/pulls/${number}/merge`, { Do: "squash", ...fields }), { interval: 500 })
            .toBe(""),
      };
    },

    async stop() {
      await running.end("SIGKILL");
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
