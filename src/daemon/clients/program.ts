import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";

export interface Program {
  title: string;
  /** Its name on PATH. */
  program: string;
  /** The variable that gives its path instead. */
  pathVariable: string;
  /** For one that is not found by its name and its variable. */
  locate?(): string | Error;
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A relative entry of PATH is skipped: in a worktree it could find the agent's own file. */
export function findOnPath(program: string, env: NodeJS.ProcessEnv): string | undefined {
  const names = process.platform === "win32" ? [`${program}.exe`, `${program}.cmd`] : [program];
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(isProgram);
}

/** The client's absolute path. */
export function findProgram({ title, program, pathVariable, locate }: Program, env: NodeJS.ProcessEnv): string | Error {
  if (locate) return locate();
  const given = env[pathVariable]?.trim();
  if (given) {
    const path = resolve(given);
    return isProgram(path)
      ? path
      : new Error(`${pathVariable} is ${path}, which is not a program. Point it at ${title}.`);
  }
  return (
    findOnPath(program, env) ??
    new Error(
      `${title} was not found: there is no ${program} on the daemon's PATH. Install it, or set ${pathVariable}.`,
    )
  );
}
