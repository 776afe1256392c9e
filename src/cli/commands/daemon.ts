import type { Command } from "commander";
import { ALLOW_LEVELS, BACKEND_NAMES, DEFAULT_ALLOW, DEFAULT_BACKEND } from "../../daemon/choices.ts";
import { withConnectionOptions } from "./connection-options.ts";

const MORE_HELP = `
What --allow lets a prompt do:
  chorus  call Chorus's tools and read files
  edits   also edit files, and do what the client's own settings allow
  all     run any command as you

Environment:
  CHORUS_CLAUDE_PATH, CHORUS_CODEX_PATH, CHORUS_OPENCODE_PATH
          the client's binary (default: found on PATH)`;

export function addDaemonCommands(program: Command): void {
  withConnectionOptions(program.command("daemon"))
    .description("Run an agent in this repository whenever Chorus has work for it.")
    .option("--backend <client>", `${BACKEND_NAMES.join(", ")} (CHORUS_BACKEND, default ${DEFAULT_BACKEND})`)
    .option("--cwd <path>", "the repository to work in (default: the current directory)")
    .option("--allow <level>", `${ALLOW_LEVELS.join(", ")} (CHORUS_ALLOW, default ${DEFAULT_ALLOW})`)
    .option("--project <uuid...>", "take only these projects' work (default: every project's)")
    .addHelpText("after", MORE_HELP)
    .action(async (flags) => (await import("../daemon.ts")).daemon(flags));
}
