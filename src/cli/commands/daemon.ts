import type { Command } from "commander";
import { MAX_WORKERS } from "../../contract/delivery.ts";
import { DEFAULT_CAPACITY } from "../../contract/host-protocol.ts";
import { ALLOW_LEVELS, DEFAULT_ALLOW } from "../../daemon/choices.ts";
import { withConnectionOptions } from "./connection-options.ts";
import { withLineupOptions } from "./lineup-options.ts";

const MORE_HELP = `
What --allow lets a prompt do:
  chorus  call Chorus's tools and read files
  edits   also edit files, run the checks in a sandbox, and do what the client's own settings allow
  all     run any command as you

Environment:
  CHORUS_CLAUDE_PATH, CHORUS_CODEX_PATH, CHORUS_OPENCODE_PATH, CHORUS_GEMINI_PATH,
  CHORUS_COPILOT_PATH, CHORUS_CURSOR_PATH, CHORUS_GOOSE_PATH, CHORUS_QWEN_PATH, CHORUS_KIRO_PATH
          the client's binary (default: found on PATH)
  CHORUS_REVIEWER_API_KEY
          the key of a second agent that reviews (default: the saved reviewer)`;

export function addDaemonCommands(program: Command): void {
  withLineupOptions(withConnectionOptions(program.command("daemon")))
    .description("Run an agent in this repository whenever Chorus has work for it.")
    .option("--cwd <path>", "the repository to work in (default: the current directory)")
    .option("--allow <level>", `${ALLOW_LEVELS.join(", ")} (CHORUS_ALLOW, default ${DEFAULT_ALLOW})`)
    .option("--workers <n>", `models at once, up to ${MAX_WORKERS} (CHORUS_WORKERS, default ${DEFAULT_CAPACITY})`)
    .option("--project <prefix or uuid...>", "link these projects to the repository, and take only their work")
    .addHelpText("after", MORE_HELP)
    .action(async (flags) => (await import("../daemon.ts")).daemon(flags));
}
