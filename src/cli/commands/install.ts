import type { Command } from "commander";
import { CLIENTS } from "../../contract/client-names.ts";
import { reportingErrors } from "../report.ts";
import { withConnectionOptions } from "./connection-options.ts";

export function addInstallCommands(agents: Command): void {
  withConnectionOptions(
    agents
      .command("add")
      .description("Save an agent's key, and install Chorus's plugin in its client. Run it again after an upgrade.")
      .option("--agents <clients>", `one or more of ${CLIENTS.join(", ")}, joined by commas (default: ask)`),
  )
    .option("--reviewer", "ask for the reviewers' key, if the API key came without it (CHORUS_REVIEWER_API_KEY)")
    .option("--no-reviewer", "forget the reviewers' key, in all of the agent's clients")
    .action((flags) => reportingErrors(async () => (await import("../agents-add.ts")).addAgent(flags)));
}
