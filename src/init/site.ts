import { dirname } from "node:path";
import { configPath } from "../client/config.ts";
import type { Connection } from "../client/connection.ts";
import { rest } from "../client/rest.ts";
import type { RepositoryFacts } from "../contract/delivery.ts";
import type { ProjectsOfClone } from "../contract/setup.ts";
import type { Base } from "../daemon/checks/settings.ts";
import type { Allow } from "../daemon/choices.ts";
import { maskerOf } from "../daemon/clients/environment.ts";
import { type Clone, openClone } from "../daemon/clone.ts";
import { Repository } from "../daemon/git/repository.ts";
import type { Lineup } from "../daemon/lineup.ts";
import { StartupError } from "../startup-error.ts";

export type ProjectOfClone = ProjectsOfClone["projects"][number];

/** Ctrl-C ends the whole process, and the guard then ends the commands that it had started. */
export const NEVER_ABORTED = new AbortController().signal;

export interface Checkout {
  clone: Clone;
  identity: Omit<RepositoryFacts, "hasChecks">;
  allow: Allow;
}

export interface Keys {
  connection: Connection;
  reviewerKey: string | undefined;
}

/** All that a daemon would work with here. An error stands for what could not be had. */
export interface Site extends Checkout {
  lineup: Lineup;
  keys: Keys | Error;
  /** Those that are linked to this repository. */
  projects: ProjectOfClone[] | Error;
  /** Of those projects or, with none, the repository's default. */
  bases: (Base | Error)[];
}

/** Opens the repository that holds `folder` as the daemon does, for as long as `work` runs. */
export async function withCheckout(
  { folder, allow }: { folder: string; allow: Allow },
  work: (checkout: Checkout) => Promise<void>,
): Promise<void> {
  const repository = await Repository.holding(folder);
  if (!repository)
    throw new StartupError(
      `${folder} is not in a git repository. Run this in the one that your agents are to work on.`,
    );
  try {
    const identity = await repository.identify(NEVER_ABORTED);
    const options = { id: identity.clone, chorusHome: dirname(configPath()), mask: maskerOf(process.env) };
    await work({ clone: openClone(repository, { ...options, allow, workers: 1 }), identity, allow });
  } finally {
    repository.commits.close();
  }
}

export async function projectsSeenFrom({ identity }: Checkout, connection: Connection): Promise<ProjectOfClone[]> {
  const query = { clone: identity.clone, remote: identity.remote };
  return (await rest<ProjectsOfClone>(connection, "GET", "/repositories/projects", { query })).projects;
}
