import { closeSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { lockFile } from "../../file-lock.ts";
import { digest, takeOver } from "../process/folder-lock.ts";
import { reservePorts } from "../worktrees/ports.ts";
import { endWithoutClient, runClient } from "./client.ts";
import { notice, type Run } from "./job.ts";

/** Outside a repository there are only conversations, which run in the folder itself, one at a time. */
export async function runInPlace(
  run: Pick<Run, "seat" | "turn" | "progress">,
  cwd: string,
  chorusHome: string,
): Promise<TurnEnd> {
  const missing = endWithoutClient(run.seat, "conversation");
  if (missing) return missing;
  const locks = join(chorusHome, "daemon");
  mkdirSync(locks, { recursive: true, mode: 0o700 });
  const path = join(locks, `${digest(cwd)}.lock`);
  const ports = await reservePorts(chorusHome);
  try {
    const hold = await takeOver(path, await lockFile(path, run.progress.signal));
    notice(run, `Working in ${cwd}.`);
    const place = { ...hold, cwd, port: ports.port };
    return await runClient(run, { kind: "conversation", place, about: [], mayResume: true }).finally(() =>
      closeSync(hold.lock),
    );
  } finally {
    closeSync(ports.lock);
  }
}
