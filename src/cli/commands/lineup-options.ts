import type { Command } from "commander";
import { BACKEND_NAMES, DEFAULT_BACKEND } from "../../daemon/choices.ts";

const LINEUP_HELP = `
Clients:
  ${BACKEND_NAMES.join(", ")}
  Write client:model to choose the model. After a comma, name a client that takes
  over while those before it are at a usage limit: claude-code:opus,codex`;

export function withLineupOptions(command: Command): Command {
  return command
    .option(
      "--backend <clients>",
      `for every job (CHORUS_BACKEND, default: what chorus init found, or ${DEFAULT_BACKEND})`,
    )
    .option("--plan-with <clients>", "for conversations instead (CHORUS_PLAN_WITH)")
    .option("--build-with <clients>", "for builds instead (CHORUS_BUILD_WITH)")
    .option("--review-with <clients>", "for reviews instead (CHORUS_REVIEW_WITH)")
    .option("--acp-command <command>", "what starts the client acp (CHORUS_ACP_COMMAND)")
    .addHelpText("after", LINEUP_HELP);
}
