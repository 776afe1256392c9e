/** An agent whose key has been checked and saved in `~/.chorus/config.json`. */
export interface Identity {
  /** The server's origin. */
  url: string;
  key: string;
  uuid: string;
  name: string;
}

export interface Setup {
  agent: Identity;
  /** A second agent, as which the reviewers act. */
  reviewer?: Identity;
  /** The built plugin, `dist/plugins/<client>`. It moves with the package, so an installer copies it. */
  bundle: string;
  home: string;
  /** For the variables that move a client's files, such as `CODEX_HOME`. */
  env: NodeJS.ProcessEnv;
}

export interface Installed {
  /** The files and folders that now hold something of ours. */
  paths: string[];
  /** What the user still has to do or know, a sentence each. Never a key. */
  notes: string[];
}

/**
 * Each `src/install/<client>.ts` exports one as `install`. It prints nothing, asks nothing and starts no program. A
 * second run leaves the same files. It reads the client's settings before it writes anything, so that a file that it
 * cannot read stops it, with a `StartupError`, while all is still as it was.
 */
export type Installer = (setup: Setup) => Promise<Installed>;
