import type { Usage } from "../../../contract/host-protocol.ts";
import type { Allow } from "../../choices.ts";
import type { Backend, ClientJob } from "../backend.ts";
import type { EventListener } from "../json-lines.ts";
import type { Program } from "../program.ts";

export interface AgentRun {
  program: string;
  env: NodeJS.ProcessEnv;
  sessionId: string;
  /** In milliseconds since 1970. */
  startedAt: number;
}

/** A client that speaks the Agent Client Protocol, and what the daemon knows of it beyond the protocol. */
export interface AcpAgent extends Program, Pick<Backend, "obeysEnvFile"> {
  /** What its user does to sign in, as a sentence. */
  signIn: string;
  caveats(allow: Allow): string[];
  /** By name, the files that it is to read its rules from. They last for one run. */
  files?(job: ClientJob): Record<string, string>;
  /** `folder` has those files. */
  command(job: ClientJob, folder: string): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Whether `command` names the job's model. Otherwise the session is asked for it. */
  takesModelAtStart?: boolean;
  /** The models that have answered a prompt in place of the one that was asked for, by the answer's `_meta`. */
  substitutesFor?(model: string, meta: unknown): string[];
  /** Whether it says `max_tokens` of a full context, and not of a reply that was cut off. */
  overflowsAtMaxTokens?: boolean;
  /** Matches a thought by which it says that it will repeat a refused request. */
  retrying?: RegExp;
  /** Matches the start of its last chunk, for one that words an error as a message and ends its turn as usual. */
  failing?: RegExp;
  /** Whether the usage in an answer includes that of the run's earlier prompts. */
  addsUpPrompts?: boolean;
  /** For one that reports too little: reads from its own records what a session has used since `startedAt`. */
  readUsage?(run: AgentRun): Promise<Usage>;
  /** For one that ends its turn as usual when the model's reply is cut off: reads from its records whether it was. */
  readCutOff?(run: AgentRun): Promise<boolean>;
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
