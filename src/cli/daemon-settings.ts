import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { readConfig, savedCloneOf } from "../client/config.ts";
import { type ConnectionFlags, parseKey, resolveConnection } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { ALLOW_LEVELS, type Allow, DEFAULT_ALLOW } from "../daemon/choices.ts";
import type { Keys } from "../init/site.ts";

/** What `chorus daemon` works with, and so what `init` sets up and `doctor` examines. */

export interface PlaceFlags {
  allow?: string;
  cwd?: string;
}

export function choose<Choice extends string>(setting: string, text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === text.trim().toLowerCase());
  if (!choice) throw new ClientError(`${setting} must be one of ${choices.join(", ")}, not "${text}".`);
  return choice;
}

function realFolder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new ClientError(`${resolve(path)} is not a directory. Give --cwd the repository to work in.`);
  return realpathSync.native(path);
}

export function placeOf(flags: PlaceFlags): { folder: string; allow: Allow } {
  const allow = flags.allow ?? (process.env.CHORUS_ALLOW || DEFAULT_ALLOW);
  return { allow: choose("--allow (CHORUS_ALLOW)", allow, ALLOW_LEVELS), folder: realFolder(flags.cwd ?? ".") };
}

export function acpCommandOf({ acpCommand }: { acpCommand?: string }, folder: string): string | undefined {
  return acpCommand ?? (process.env.CHORUS_ACP_COMMAND || savedCloneOf(readConfig(), folder)?.acpCommand);
}

export function keysOf(flags: ConnectionFlags, folder: string): Keys {
  const { url, key, saved } = resolveConnection({ ...flags, folder });
  const given = process.env.CHORUS_REVIEWER_API_KEY?.trim();
  return { connection: { url, key }, reviewerKey: given ? parseKey(given) : saved?.reviewer?.key };
}
