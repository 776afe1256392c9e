import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../client/errors.ts";
import type { Backend, ClientJob } from "./backend.ts";

/** What the daemon has to know of the user's and the repository's settings before it starts OpenCode. */

const READ_WITHIN_MS = 60_000;

/** By tool: one verdict, or one for each pattern of paths or commands. */
export type Permissions = Record<string, string | Record<string, string>>;

interface Agent {
  permission?: Permissions;
  /** How many requests it may make in one turn. */
  steps?: number;
  disable?: boolean;
  hidden?: boolean;
  mode?: string;
}

interface Config {
  permission?: Permissions;
  default_agent?: string;
  agent?: Record<string, Agent>;
}

export interface Settings {
  permission?: Permissions;
  /** The one that will run the job. */
  agent: Agent & { name: string };
}

export const NO_SETTINGS: Settings = { agent: { name: "build" } };

function settingsOf({ permission, default_agent, agent: agents = {} }: Config): Settings {
  const canLead = ({ disable, hidden, mode }: Agent = {}): boolean => !disable && !hidden && mode !== "subagent";
  const name = default_agent ?? ["build", "plan", ...Object.keys(agents)].find((each) => canLead(agents[each]));
  return { permission, agent: name ? { ...agents[name], name } : NO_SETTINGS.agent };
}

/** OpenCode merges its settings from many places, so it is asked for the result. No plugin is loaded for that. */
async function readSettings(program: string, { env, workplace }: ClientJob, signal: AbortSignal): Promise<Settings> {
  const folder = await mkdtemp(join(tmpdir(), "chorus-opencode-"));
  const path = join(folder, "config.json");
  // It exits before a pipe has taken more than 64 KiB.
  const output = await open(path, "w");
  try {
    const options = { env, cwd: workplace.cwd, signal, timeout: READ_WITHIN_MS, killSignal: "SIGKILL" as const };
    const child = spawn(program, ["debug", "config", "--pure"], { ...options, stdio: ["ignore", output.fd, "pipe"] });
    const [errors, [code]] = await Promise.all([child.stderr ? text(child.stderr) : "", once(child, "exit")]);
    // The lines after the first quote the file, which may hold keys.
    const [cause] = stripVTControlCharacters(errors).trim().split("\n");
    // A wrapper may print lines of its own.
    const [json] = /^\{.*\}$/ms.exec(await readFile(path, "utf8")) ?? [];
    if (code !== 0 || !json) throw new Error(cause || "It gave no answer.");
    return settingsOf(JSON.parse(json));
  } finally {
    await output.close();
    await rm(folder, { recursive: true, force: true });
  }
}

/** A backend that is made anew for each job, from the settings that hold in the job's folder. */
export function fittedToSettings(backendFor: (settings: Settings) => Backend): Backend {
  const backend = backendFor(NO_SETTINGS);
  return {
    ...backend,
    async run(job, listener, signal) {
      const program = backend.locate();
      if (program instanceof Error) return { outcome: "failed", error: program.message };
      const settings = await readSettings(program, job, signal).catch((error) => new Error(messageOf(error)));
      if (!(settings instanceof Error)) return backendFor(settings).run(job, listener, signal);
      const remedy = "Run opencode debug config in the repository to see why.";
      return { outcome: "failed", error: `OpenCode could not give its settings. ${remedy} ${settings.message}` };
    },
  };
}
