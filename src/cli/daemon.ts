import { z } from "zod";
import type { ConnectionFlags } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { codeReviewRoundsIn } from "../contract/code-review.ts";
import { MAX_WORKERS } from "../contract/delivery.ts";
import { DEFAULT_CAPACITY } from "../contract/host-protocol.ts";
import { runDaemon } from "../daemon/daemon.ts";
import { backendOf, keysOf, type PlaceFlags, placeOf } from "./daemon-settings.ts";
import { stopRequest } from "./signals.ts";

interface DaemonFlags extends ConnectionFlags, PlaceFlags {
  backend?: string;
  project?: string[];
  workers?: string;
}

function projectUuid(text: string): string {
  const uuid = z.uuid().safeParse(text.trim()).data;
  if (!uuid) throw new ClientError(`--project takes the uuid in a project's address, not "${text}".`);
  return uuid.toLowerCase();
}

function workerCount(text: string): number {
  const count = Number(text);
  if (Number.isInteger(count) && count >= 1 && count <= MAX_WORKERS) return count;
  throw new ClientError(`--workers (CHORUS_WORKERS) must be a whole number from 1 to ${MAX_WORKERS}, not "${text}".`);
}

/** `chorus daemon`: runs turns until SIGINT or SIGTERM. */
export async function daemon(flags: DaemonFlags): Promise<void> {
  const { folder, allow } = placeOf(flags);
  const backend = backendOf(flags.backend, folder);
  const projectUuids = (flags.project ?? []).map(projectUuid);
  const workers = workerCount(flags.workers ?? (process.env.CHORUS_WORKERS || String(DEFAULT_CAPACITY)));
  const codeReviewRounds = codeReviewRoundsIn(process.env);

  const options = { ...keysOf(flags, folder), backend, allow, folder, projectUuids, workers, codeReviewRounds };
  await runDaemon(options, stopRequest().signal);
}
