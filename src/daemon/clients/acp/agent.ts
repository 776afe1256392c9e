import type { Usage } from "../../../contract/host-protocol.ts";
import type { Allow } from "../../choices.ts";
import type { ClientJob } from "../backend.ts";
import type { EventListener } from "../json-lines.ts";
import type { Program } from "../program.ts";

/** A client that speaks the Agent Client Protocol, and what the daemon knows of it beyond the protocol. */
export interface AcpAgent extends Program {
  /** For one that is not found by its name and its variable. */
  locate?(): string | Error;
  /** What its user does to sign in, as a sentence. */
  signIn: string;
  caveats(allow: Allow): string[];
  /** By name, the files that it is to read its rules from. They last for one run. */
  files?(job: ClientJob): Record<string, string>;
  /** `folder` has those files. */
  command(job: ClientJob, folder: string): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Whether `command` names the job's model. Otherwise the session is asked for it. */
  takesModelAtStart?: boolean;
  /** Whether each `usage_update` follows one request to the model, so that they add up to the tokens so far. */
  reportsEachRequest?: boolean;
  /** For one that reports too little: reads from its own records what a session has used since `startedAt`. */
  readUsage?(run: { program: string; env: NodeJS.ProcessEnv; sessionId: string; startedAt: number }): Promise<Usage>;
  /** Returns a reader of its standard error, which says of each line whether it is only a log. */
  watchLog?(listener: EventListener): (line: string) => boolean;
}

/** What holds for every agent that no test has run. */
export function untestedCaveats(title: string, allow: Allow): string[] {
  const limit = allow === "all" ? "A review's limits hold" : `--allow ${allow} and a review's limits hold`;
  return [
    `${title} is untested with Chorus. ${limit} only for what it asks permission to do. Whatever it or its settings allow unasked, it can do, with your other MCP servers too.`,
  ];
}
