import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const PACKAGE = resolve(import.meta.dirname, "..");
const MODULES = join(PACKAGE, "node_modules");
const CONDA_PREFIX = join(PACKAGE, ".programs");

/** OpenClaw and the conformance suite need Node 24, and OpenCode's skill tool needs ripgrep. */
const CONDA_PACKAGES = ["nodejs=24.16.0", "ripgrep=15.2.0"];

/** All that the tests and the clients' shells get of this machine. */
const SYSTEM_PROGRAMS = `awk basename bash cat chmod cp cut date dirname echo env find git grep head id ip ls mkdir
  mktemp mv ps readlink rm sed sh sleep sort tail tar touch tr uname wc which`.split(/\s+/);

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", "/sbin"];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

function once(stampFile: string, inputs: string | Buffer, install: () => void): void {
  const stamp = createHash("sha256").update(inputs).digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  install();
  writeFileSync(stampFile, stamp);
}

/** Installs the pinned clients, about 2 GB, unless they are there. */
export function installPrograms(): void {
  once(join(MODULES, ".stamp"), readFileSync(join(PACKAGE, "package-lock.json")), () => {
    execFileSync("npm", ["ci", "--ignore-scripts", "--loglevel=error"], { cwd: PACKAGE, stdio: "inherit" });
  });
  once(join(CONDA_PREFIX, ".stamp"), CONDA_PACKAGES.join(), () => {
    const conda = ["micromamba", "mamba", "conda"].map(findProgram).find(Boolean);
    if (!conda) throw new Error(`Install micromamba: it fetches ${CONDA_PACKAGES.join(" and ")} from conda-forge.`);
    execFileSync(conda, ["create", "-y", "-p", CONDA_PREFIX, "-c", "conda-forge", ...CONDA_PACKAGES], {
      stdio: "inherit",
    });
  });
}

/** Fills the one folder that is on the PATH inside the namespace, so that no client of this machine can be found. */
export function linkPrograms(bin: string, dist: string): void {
  const node24 = join(CONDA_PREFIX, "bin/node");
  const links = {
    ...Object.fromEntries(SYSTEM_PROGRAMS.map((name) => [name, findProgram(name)])),
    node: process.execPath,
    node24,
    rg: join(CONDA_PREFIX, "bin/rg"),
    claude: join(MODULES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    codex: join(MODULES, ".bin/codex"),
    opencode: join(MODULES, `opencode-linux-${process.arch}/bin/opencode`),
  };
  const scripts = {
    chorus: [process.execPath, join(dist, "chorus.js")],
    gemini: [process.execPath, join(MODULES, ".bin/gemini")],
    openclaw: [node24, join(MODULES, ".bin/openclaw")],
    conformance: [node24, join(MODULES, ".bin/conformance")],
  };

  mkdirSync(bin);
  for (const [name, target] of Object.entries(links)) if (target) symlinkSync(target, join(bin, name));
  for (const [name, command] of Object.entries(scripts)) {
    const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
  }
}
