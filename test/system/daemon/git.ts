import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { gitPath } from "../../support/programs.ts";
import { scratchDir } from "../../support/scratch.ts";

/** Git as a person would run it, apart from this machine's configuration. */
export function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.test"];
  const env = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync(gitPath, [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

export function writeFiles(folder: string, files: Record<string, string>, mode = 0o644): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode });
  }
}

/** A repository with one commit on `main`. */
export function scratchRepository(files: Record<string, string> = { "README.md": "# Shop\n" }): string {
  const folder = realpathSync(scratchDir("repository"));
  git(folder, "init", "--initial-branch=main");
  writeFiles(folder, files);
  git(folder, "add", ".");
  git(folder, "commit", "-m", "Start");
  return folder;
}
