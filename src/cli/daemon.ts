import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { type ConnectionFlags, parseKey, resolveConnection } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { codeReviewRoundsIn } from "../contract/code-review.ts";
import { MAX_WORKERS } from "../contract/delivery.ts";
import { DEFAULT_CAPACITY } from "../contract/host-protocol.ts";
import { ALLOW_LEVELS, BACKEND_NAMES, DEFAULT_ALLOW, DEFAULT_BACKEND } from "../daemon/choices.ts";
import { runDaemon } from "../daemon/daemon.ts";
import { stopRequest } from "./signals.ts";

interface DaemonFlags extends ConnectionFlags {
  backend?: string;
  allow?: string;
  cwd?: string;
  project?: string[];
  workers?: string;
}

function choose<Choice extends string>(setting: string, text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === text.trim().toLowerCase());
  if (!choice) throw new ClientError(`${setting} must be one of ${choices.join(", ")}, not "${text}".`);
  return choice;
}

function realFolder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new ClientError(`${resolve(path)} is not a directory. Give --cwd the repository to work in.`);
  return realpathSync.native(path);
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
  const { CHORUS_BACKEND, CHORUS_ALLOW, CHORUS_WORKERS, CHORUS_REVIEWER_API_KEY } = process.env;
  const backend = choose(
    "--backend (CHORUS_BACKEND)",
    flags.backend ?? (CHORUS_BACKEND || DEFAULT_BACKEND),
    BACKEND_NAMES,
  );
  const allow = choose("--allow (CHORUS_ALLOW)", flags.allow ?? (CHORUS_ALLOW || DEFAULT_ALLOW), ALLOW_LEVELS);
  const folder = realFolder(flags.cwd ?? ".");
  const projectUuids = (flags.project ?? []).map(projectUuid);
  const workers = workerCount(flags.workers ?? (CHORUS_WORKERS || String(DEFAULT_CAPACITY)));
  const { url, key, saved } = resolveConnection(flags);
  const reviewerKey = CHORUS_REVIEWER_API_KEY?.trim() ? parseKey(CHORUS_REVIEWER_API_KEY) : saved?.reviewer?.key;
  const codeReviewRounds = codeReviewRoundsIn(process.env);

  const options = { reviewerKey, backend, allow, folder, projectUuids, workers, codeReviewRounds };
  await runDaemon({ connection: { url, key }, ...options }, stopRequest().signal);
}
