import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { parse } from "shell-quote";
import { ClientError } from "../../../client/errors.ts";
import type { Backend } from "../backend.ts";
import { fittedToSettings } from "../opencode-settings.ts";
import { findOnPath, isProgram } from "../program.ts";
import { type AcpAgent, untestedCaveats } from "./agent.ts";
import { acpBackend } from "./backend.ts";
import { openCodeStartedWith } from "./opencode.ts";

const SETTING = "--acp-command (CHORUS_ACP_COMMAND)";

/** Splits a command as a shell would. No shell runs it, so what only a shell could do is refused. */
export function wordsOf(command: string): string[] {
  const refusal = (what: string): ClientError =>
    new ClientError(`${SETTING} is not run by a shell, so it cannot have ${what}. Quote it, or name a script.`);
  const noVariables = (name: string): never => {
    throw refusal(`$${name}`);
  };
  // A backslash separates the folders of a path on Windows.
  return parse(command, noVariables, { escape: process.platform === "win32" ? "^" : "\\" }).map((word) => {
    if (typeof word === "string") return word.replace(/^~(?=\/)/, homedir);
    if ("pattern" in word) return word.pattern;
    throw refusal("op" in word ? word.op : "#");
  });
}

/** Reads `env NAME=value program`, with or without `env`. Were that left to `env`, it would hide which client starts. */
function partsOf(command: string): { variables: NodeJS.ProcessEnv; words: string[] } {
  const words = wordsOf(command);
  if (words[0] === "env" && !words[1]?.startsWith("-")) words.shift();
  const variables: NodeJS.ProcessEnv = {};
  for (const [index, word] of words.entries()) {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (!name) return { variables, words: words.slice(index) };
    variables[name] = value;
  }
  return { variables, words: [] };
}

/** The backend that starts whichever agent this command does. */
export function acpCommand(command = ""): Backend {
  const { variables, words } = partsOf(command);
  const [program, ...args] = words;
  if (!program) throw new ClientError(`The backend acp needs ${SETTING}, such as "opencode acp".`);
  const title = basename(program);
  const agent: AcpAgent = {
    title,
    program,
    pathVariable: SETTING,
    locate() {
      const path = title === program ? findOnPath(program, { ...process.env, ...variables }) : resolve(program);
      if (path && isProgram(path)) return path;
      return new Error(`${SETTING} starts ${program}, which is not a program${path ? "" : " on the daemon's PATH"}.`);
    },
    signIn: "Start it in a terminal, and sign in there.",
    caveats: (allow) => untestedCaveats(title, allow),
    command: () => ({ args }),
  };
  const backend = /^opencode(\.exe|\.cmd)?$/i.test(title)
    ? fittedToSettings((settings) => acpBackend({ ...agent, ...openCodeStartedWith(args, settings) }))
    : acpBackend(agent);
  return { ...backend, run: (job, ...rest) => backend.run({ ...job, env: { ...job.env, ...variables } }, ...rest) };
}
