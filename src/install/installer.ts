import type { Credentials } from "../client/config.ts";
import type { Plan } from "./files.ts";

/** What decides where a client's files are. */
export interface Machine {
  home: string;
  /** For the variables that move a client's files, such as `CODEX_HOME`. */
  env: NodeJS.ProcessEnv;
}

/** Its keys have been checked, and saved in `~/.chorus/config.json`. */
export interface Setup extends Machine {
  agent: Credentials;
  /** A second agent, as which the reviewers act. */
  reviewer?: Credentials;
  /** The built plugin, `dist/plugins/<client>`. It moves with the package, so an installer copies it. */
  bundle: string;
}

export interface Installed {
  /** The files and folders that now hold something of ours. */
  paths: string[];
  /** What the user still has to do or know, a sentence each. Never a key. */
  notes: string[];
}

/**
 * It prints nothing, asks nothing and starts no program. A second run leaves the same files. It reads the client's
 * settings before it writes anything, so that a file that it cannot read stops it, with a `StartupError`, while all is
 * still as it was.
 */
export type Installer = (setup: Setup) => Promise<Installed>;

/** What each `src/install/<client>.ts` exports. */
export interface ClientModule {
  install: Installer;
  pluginFolder(machine: Machine): string;
  /** The files of an installed plugin, without all that `install` adds for a reviewer. It creates none. */
  planWithoutReviewer(machine: Machine): Promise<Plan[]>;
}
