import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { isAlive } from "../../../test/system/daemon/machine.ts";
import { MARK_VARIABLE } from "./process-tree.ts";

/** Starts a client with two children, one without the mark and one outside its group, and ends them as `nobody`. */
const AS_NOBODY = `
  import { spawn } from "node:child_process";
  import { once } from "node:events";
  import { endProcessTree, MARK_VARIABLE } from ${JSON.stringify(new URL("process-tree.ts", import.meta.url))};

  process.setgid(65534);
  process.setuid(65534);
  const mark = process.argv[1];
  const script = "a=$(env -i sleep 60 >&- & echo $!); b=$(setsid sleep 60 >&- & echo $!); echo $$ $a $b; exec sleep 60";
  const env = { PATH: "/usr/bin:/bin", [MARK_VARIABLE]: mark };
  const client = spawn("sh", ["-c", script], { cwd: "/", env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  process.stdout.write((await once(client.stdout, "data"))[0]);
  await endProcessTree(mark, client.pid);
  process.exit();
`;

// For any other user, the daemon's own tests show this.
test.runIf(process.platform === "linux" && process.getuid() === 0)(
  "a daemon that is not root ends its client's processes, and passes over another user's",
  { timeout: 60_000 },
  () => {
    const mark = randomUUID();
    const anothers = spawn("sleep", ["60"], { env: { PATH: process.env.PATH, [MARK_VARIABLE]: mark } });
    onTestFinished(() => void anothers.kill());

    const args = ["--import", "tsx", "--input-type=module", "-e", AS_NOBODY, mark];
    const pids = execFileSync(process.execPath, args, { encoding: "utf8" }).trim().split(" ").map(Number);

    expect(pids.map(isAlive)).toEqual([false, false, false]);
    expect(isAlive(anothers.pid)).toBe(true);
  },
);
