import { z } from "zod";
import type { ConnectionFlags } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { codeReviewRoundsIn } from "../contract/code-review.ts";
import { MAX_WORKERS } from "../contract/delivery.ts";
import { DEFAULT_CAPACITY } from "../contract/host-protocol.ts";
import { parsePrefix } from "../contract/keys.ts";
import { runDaemon } from "../daemon/daemon.ts";
import { keysOf, type PlaceFlags, placeOf } from "./daemon-settings.ts";
import { type LineupFlags, readLineup } from "./lineup.ts";
import { stopRequest } from "./signals.ts";

interface DaemonFlags extends ConnectionFlags, PlaceFlags, LineupFlags {
  project?: string[];
  workers?: string;
}

function projectNamed(text: string): string {
  const name = parsePrefix(text) ?? z.uuid().safeParse(text.trim()).data?.toLowerCase();
  if (!name) throw new ClientError(`--project takes a project's prefix, such as SHOP, or its uuid, not "${text}".`);
  return name;
}

function workerCount(text: string): number {
  const count = Number(text);
  if (Number.isInteger(count) && count >= 1 && count <= MAX_WORKERS) return count;
  throw new ClientError(`--workers (CHORUS_WORKERS) must be a whole number from 1 to ${MAX_WORKERS}, not "${text}".`);
}

/** `chorus daemon`: runs turns until SIGINT or SIGTERM. */
export async function daemon(flags: DaemonFlags): Promise<void> {
  const { folder, allow } = placeOf(flags);
  const lineup = readLineup(flags, folder);
  const projects = (flags.project ?? []).map(projectNamed);
  const workers = workerCount(flags.workers ?? (process.env.CHORUS_WORKERS || String(DEFAULT_CAPACITY)));
  const codeReviewRounds = codeReviewRoundsIn(process.env);

  const options = { ...keysOf(flags, folder), lineup, allow, folder, projects, workers, codeReviewRounds };
  await runDaemon(options, stopRequest().signal);
}
