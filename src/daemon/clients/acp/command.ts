import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { parse } from "shell-quote";
import { ClientError } from "../../../client/errors.ts";
import type { Backend } from "../backend.ts";
import { findOnPath, isProgram } from "../program.ts";
import { untestedCaveats } from "./agent.ts";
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

/** The backend that starts whichever agent this command does. */
export function acpCommand(command = ""): Backend {
  const [program, ...args] = wordsOf(command);
  if (!program) throw new ClientError(`The backend acp needs ${SETTING}, such as "opencode acp".`);
  if (/^\w+=/.test(program))
    throw new ClientError(`${SETTING} is not run by a shell. Start it with env to set a variable: "env ${command}".`);
  const title = basename(program);
  return acpBackend({
    title,
    program,
    pathVariable: SETTING,
    locate() {
      const path = title === program ? findOnPath(program, process.env) : resolve(program);
      if (path && isProgram(path)) return path;
      return new Error(`${SETTING} starts ${program}, which is not a program${path ? "" : " on the daemon's PATH"}.`);
    },
    signIn: "Start it in a terminal, and sign in there.",
    caveats: (allow) => untestedCaveats(title, allow),
    command: () => ({ args }),
    ...(/^opencode(\.exe|\.cmd)?$/i.test(title) && openCodeStartedWith(args)),
  });
}
