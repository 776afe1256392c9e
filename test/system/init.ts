import { readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type ChorusOptions, spawnChorus } from "../support/server-process.ts";
import type { Machine } from "./daemon/machine.ts";

export const CODE = /^ +([A-Z]{4}-[A-Z]{4})$/m;

/** A person's terminal on the machine, whose PATH has the stand-in under the name of one client, and no real one. */
export function terminalOn(machine: Machine, client: string, command?: ChorusOptions["command"]) {
  const { home, bin, repository } = machine;
  renameSync(join(bin, "stand-in"), join(bin, client));
  symlinkSync(join(dirname(process.execPath), "npm"), join(bin, "npm"));
  symlinkSync("/bin/sh", join(bin, "sh"));
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Lead\nemail = lead@example.test\n");

  function start(args: string[], { cwd = repository, env = {} } = {}) {
    const started = spawnChorus({ command, args, cwd, env: { HOME: home, PATH: bin, ...env } });
    onTestFinished(async () => void (await started.end("SIGTERM")));
    return started;
  }
  return {
    start,
    async run(args: string[], { code = 0, ...options } = {}) {
      const started = start(args, options);
      expect((await started.exited).code, started.output()).toBe(code);
      return started.output();
    },
    saved: () => JSON.parse(readFileSync(join(home, ".chorus/config.json"), "utf8")),
  };
}
