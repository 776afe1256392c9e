import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Every process of a turn inherits this variable, which finds those that have left their parent and their group. */
export const MARK_VARIABLE = "CHORUS_DAEMON_MARK";

const INTERRUPT_MS = 2_000;
const GRACE_MS = 3_000;
const KILLING_MS = 3_000;
const POLL_MS = 50;

interface Process {
  pid: number;
  parent: number;
  group: number;
  marked: boolean;
}

function carries(pid: string, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark);
  } catch {
    // A process may hide its environment. Its group or its parent still finds it.
    return false;
  }
}

function linuxProcesses(mark: string): Process[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
        const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        if (state === "Z") return [];
        const marked = carries(pid, mark);
        return [{ pid: Number(pid), parent: Number(parent), group: Number(group), marked }];
      } catch {
        // It has just ended.
        return [];
      }
    });
}

function bsdProcesses(mark: string): Process[] {
  const withEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const table = execFileSync("/bin/ps", ["-xww", withEnvironment, "-o", "pid=,ppid=,pgid=,stat=,command="], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return table.split("\n").flatMap((line) => {
    const [, pid, parent, group] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    return pid ? [{ pid: Number(pid), parent: Number(parent), group: Number(group), marked: line.includes(mark) }] : [];
  });
}

/** The living processes that carry the mark, are in the leader's group or were seen before, and all below them. */
function members(mark: string, leader: number | undefined, seen: number[]): number[] {
  const processes = (process.platform === "linux" ? linuxProcesses : bsdProcesses)(`${MARK_VARIABLE}=${mark}`);
  const found = new Set(
    processes
      .filter(({ pid, group, marked }) => marked || group === leader || seen.includes(pid))
      .map(({ pid }) => pid),
  );
  for (const pid of found) {
    for (const child of processes) if (child.parent === pid) found.add(child.pid);
  }
  return [...found];
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended since it was listed.
    }
  }
}

/**
 * Ends a turn's processes, within 6 s: SIGTERM, so that a client can save its session, and then SIGKILL.
 * `leader` is the client, which leads a process group of its own. With `interrupts`, that group first gets SIGINT,
 * and the client up to 2 s more.
 */
export async function endProcessTree(mark: string, leader?: number, interrupts = false): Promise<void> {
  if (process.platform === "win32") {
    if (leader) spawnSync("taskkill", ["/pid", String(leader), "/t", "/f"], { windowsHide: true });
    return;
  }

  let living = members(mark, leader, []);
  if (interrupts && leader && living.includes(leader)) {
    signal([-leader], "SIGINT");
    for (const until = performance.now() + INTERRUPT_MS; living.includes(leader) && performance.now() < until; ) {
      await sleep(POLL_MS);
      living = members(mark, leader, living);
    }
  }

  const startedAt = performance.now();
  signal(living, "SIGTERM");
  while (living.length > 0 && performance.now() - startedAt < GRACE_MS + KILLING_MS) {
    if (performance.now() - startedAt > GRACE_MS) signal(living, "SIGKILL");
    await sleep(POLL_MS);
    living = members(mark, leader, living);
  }
}
