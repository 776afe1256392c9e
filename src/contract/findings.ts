/** What a daemon finds and tells both people and agents. It is data, which the web app words in its reader's language. */

const WEAKENINGS = {
  tests: "It deletes or empties tests",
  checks: "It changes what the checks are",
  scripts: "It changes scripts in package.json that the checks run",
  ci: "It changes the CI configuration",
  client_settings: "It changes an agent client's settings",
  protected: "It changes protected files",
};

export const WEAKENING_KINDS = Object.keys(WEAKENINGS) as (keyof typeof WEAKENINGS)[];

/** One way in which a change weakens the checks. */
export interface Weakening {
  kind: keyof typeof WEAKENINGS;
  /** The files or scripts, as one list. */
  names: string;
}

export function describeWeakening({ kind, names }: Weakening): string {
  return `${WEAKENINGS[kind]}: ${names}.`;
}

const LEFT_OUT_BECAUSE = {
  ignored: "git ignores it",
  dependencies: "it is a dependency folder",
  links_to_dependencies: "it links to a dependency folder",
  copied: "Chorus copied it from your checkout",
  secrets: "such a file holds secrets",
  made_by_setup: "setup made it",
  filtered: "a git filter has to encrypt it, and Chorus runs no filter",
};

export const LEFT_OUT_REASONS = Object.keys(LEFT_OUT_BECAUSE) as (keyof typeof LEFT_OUT_BECAUSE)[];

/** A file of a worktree that was not committed. */
export interface LeftOutFile {
  path: string;
  reason: keyof typeof LEFT_OUT_BECAUSE;
}

export function describeLeftOut({ path, reason }: LeftOutFile): string {
  return `${path} was left out of the commit: ${LEFT_OUT_BECAUSE[reason]}.`;
}

export const OBSTACLE_IDS = [
  "branch_moved",
  "branch_gone",
  "conflicts",
  "checks_fail",
  "half_done",
  "files_in_the_way",
  "no_remote",
  "no_token",
  "job_failed",
  "pull_request_closed",
  "pull_request_unreadable",
  "other",
] as const;

/** Why a branch was not tried or shipped. Each id has those parameters that its sentence needs. */
export interface Obstacle {
  id: (typeof OBSTACLE_IDS)[number];
  branch?: string;
  folder?: string;
  files?: string;
  host?: string;
  /** What to set in the daemon's environment. */
  variables?: string;
  /** What git or the forge said, as the daemon passed it on. */
  detail?: string;
}
