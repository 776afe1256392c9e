// npm run test:clients [-- <file> <other options of Vitest>]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { findProgram, installPrograms, linkPrograms } from "./support/programs.ts";

const ROOT = resolve(import.meta.dirname, "../..");
const { CHORUS_TEST_DIST, CHORUS_TEST_KEEP } = process.env;

const unshare = findProgram("unshare");
if (!unshare || !findProgram("ip"))
  throw new Error("These tests need Linux, with unshare (util-linux) and ip (iproute2).");

installPrograms();
const dist = resolve(CHORUS_TEST_DIST ?? join(ROOT, "dist"));
if (!CHORUS_TEST_DIST) await (await import("../../scripts/bundle.ts")).build({ web: false });

const scratch = mkdtempSync(join(tmpdir(), "chorus-clients-"));
const bin = join(scratch, "bin");
linkPrograms(bin, dist);

// A network with only loopback, and a process tree of its own, of which nothing outlives the run.
const namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
if (process.getuid?.() !== 0) namespaces.push("--map-root-user");
const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--config", "test/clients/vitest.config.ts"];

// The shell stays as the first process, to reap orphans.
const { status } = spawnSync(
  unshare,
  [...namespaces, "sh", "-c", 'ip link set lo up && node "$@"; exit $?', "sh", ...vitest, ...process.argv.slice(2)],
  {
    cwd: ROOT,
    stdio: ["ignore", "inherit", "inherit"],
    env: { NO_COLOR: "1", PATH: bin, HOME: scratch, TMPDIR: scratch, CHORUS_TEST_BIN: bin, CHORUS_TEST_DIST: dist },
  },
);

if (CHORUS_TEST_KEEP) console.log(`The clients' homes are in ${scratch}`);
else rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
process.exitCode = status ?? 1;
