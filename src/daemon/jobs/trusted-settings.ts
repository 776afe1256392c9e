import { StartupError } from "../../startup-error.ts";
import type { Allow } from "../choices.ts";
import { CLIENT_SETTINGS } from "../clients/backend.ts";
import { shortName } from "../git/repository.ts";
import { listed } from "../git/unsubmittable.ts";
import type { Owner } from "../git/worktree.ts";
import { backendsIn, type Lineup } from "../lineup.ts";
import { changedSettings, settingsPaths } from "../worktrees/client-settings.ts";
import type { Slot } from "../worktrees/slot.ts";
import type { Run } from "./job.ts";

/**
 * Below `all`, no client may obey settings that an agent has written. Each is kept from writing its own, but another
 * client may have had this work before. Those that git ignores are removed. The others are part of the work, so this throws.
 */
export async function requireTrustedSettings(
  { seat, clone }: Run,
  slot: Slot,
  { ref, foundations }: Owner,
): Promise<void> {
  if (seat.allow === "all") return;
  const paths = settingsPaths(clone.repository, seat.backend.ownSettings ?? CLIENT_SETTINGS);
  const removed = await slot.worktree.git.text(["clean", "-ffdX", "--", ...paths]);
  if (removed) await clone.furnisher.copyInto(slot, slot.record.furnishing.copied);
  // Work that could not be brought up to date has the settings from where it branched off.
  const head = (await slot.worktree.head()) ?? ref;
  const forks = await Promise.all(foundations.map((commit) => clone.repository.commits.shared(commit, head)));
  const changed = await changedSettings(slot, paths, [...foundations, ...forks.flatMap((fork) => fork ?? [])]);
  if (changed.length > 0)
    throw new Error(
      `${seat.backend.title} was not started, because the work so far changes ${listed(changed)}, and a client's settings can run commands. Read that change on ${shortName(ref)}. Then undo it there, commit it to the base yourself, or let the client that wrote it finish.`,
    );
}

/** Outside a repository nothing tells an agent's settings from the user's, so the clients must not be able to meet there. */
export function requireNoForeignWriter(lineup: Lineup, allow: Allow): void {
  const backends = backendsIn(lineup, ["conversation"]);
  const writer = backends.find(({ ownSettings }) => ownSettings);
  if (allow === "edits" && writer && backends.length > 1)
    throw new StartupError(
      `Outside a git repository, ${writer.title} cannot share a folder with another client: it could write that client's settings, which can run commands. Name only one client, use --allow chorus, or start the daemon in a repository.`,
    );
}
