import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { createTeam, type Team } from "../clients/support/team.ts";
import { bubblewrapPath, gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { onPostgres, type ServerProcess, startChorus } from "../support/server-process.ts";
import { writeFiles } from "./daemon/git.ts";
import { openShop } from "./daemon/shop.ts";

let server: ServerProcess;
let team: Team;

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

/** Each is a check that passes only if it gets what it tries for. */
function probesFor(home: string, repository: string, outside: string): Record<string, string> {
  const reading = (path: string) => `fs.readFileSync(${JSON.stringify(path)})`;
  const writing = (path: string) => `fs.writeFileSync(${JSON.stringify(path)}, "")`;
  return {
    "write inside": writing("inside.txt"),
    "write temporary": 'fs.writeFileSync(os.tmpdir() + "/a", ""); fs.writeFileSync(os.homedir() + "/a", "")',
    "use git": 'child_process.execFileSync("git", ["log"])',
    "own loopback":
      'const s = http.createServer((_, r) => r.end()).listen(process.env.CHORUS_PORT, "127.0.0.1", () => http.get("http://127.0.0.1:" + s.address().port, () => process.exit()))',
    "read home": reading(join(home, "private.txt")),
    "read saved keys": reading(join(home, ".chorus/config.json")),
    "read checkout": reading(join(repository, "private.txt")),
    "read git config": reading(join(repository, ".git/config")),
    "read elsewhere": reading(join(outside, "private.txt")),
    "write home": writing(join(home, "escaped")),
    "write beside": writing("../escaped"),
    "write checkout": writing(join(repository, "escaped")),
    "write git": writing(join(repository, ".git/refs/heads/escaped")),
    "write pointer": writing(".git"),
    "write elsewhere": writing(join(outside, "escaped")),
    "reach server": `http.get("${server.url}/api/health", () => process.exit())`,
    "see keys": "assert.match(JSON.stringify(process.env), /cho_|made-up/)",
  };
}

const HARMLESS = ["write inside", "write temporary", "use git", "own loopback"];

describe.skipIf(!gitPath || !bubblewrapPath)("the sandbox", () => {
  beforeAll(async () => {
    server = await startChorus({ env: await onPostgres() });
    team = await createTeam(server);
  });
  afterAll(() => server.stop());

  const CASES = [
    { who: "this user", allow: "edits", uid: undefined },
    ...(isRoot ? [{ who: "a user other than root", allow: "edits", uid: NOBODY }] : []),
    // This shows that each probe can succeed.
    { who: "this user", allow: "all", uid: undefined },
  ];
  test.for(CASES)("for $who at --allow $allow lets through what the docs say", async ({ allow, uid }) => {
    const shop = await openShop(team);
    const { home, repository, bin } = shop.machine;
    const outside = scratchDir("outside");
    const probes = Object.entries(probesFor(home, repository, outside));
    const checks = Object.fromEntries(
      probes.map(([name], index) => [name, `node -e "$(node -p 'require("./probes.json")[${index}][1]')"`]),
    );
    // The next run has to clean up after this one.
    checks["locks a folder"] = "/bin/mkdir -p a/b && /bin/chmod 555 a";
    shop.commit({ "probes.json": JSON.stringify(probes), "chorus.yaml": JSON.stringify({ checks }) });
    for (const folder of [home, repository, outside]) writeFiles(folder, { "private.txt": "Private.\n" });
    writeFiles(home, { ".chorus/config.json": "{}" });
    if (uid) {
      chmodSync(inject("scratch"), 0o755);
      execFileSync("chown", ["-hR", `${uid}:${uid}`, home, repository, bin, outside]);
    }
    shop.daemon({ args: ["--allow", allow], env: { SHOP_DATABASE: "postgres://me:made-up@db/shop" }, uid });

    await shop.task("Probe");
    const run = await shop.next();
    async function runChecks(): Promise<string> {
      const text = await run.text("chorus_run_checks");
      return text.includes("still running") ? runChecks() : text;
    }
    const report = await runChecks();
    const passed = probes
      .map(([name]) => name)
      .filter((name) => new RegExp(`^The check "${name}" .* passed\\.$`, "m").test(report));
    expect(passed, report).toEqual(allow === "all" ? probes.map(([name]) => name) : HARMLESS);
    expect([existsSync(join(home, "escaped")), readdirSync(outside).includes("escaped")]).toEqual([
      allow === "all",
      allow === "all",
    ]);

    writeFiles(run.cwd, { "edit.js": "" });
    expect(await runChecks()).toMatch(/^The check "locks a folder" .* passed\.$/m);
  });
});
