import type { Command } from "commander";
import { ALLOW_LEVELS, BACKEND_NAMES, DEFAULT_ALLOW } from "../../daemon/choices.ts";
import { withConnectionOptions } from "./connection-options.ts";
import { withLineupOptions } from "./lineup-options.ts";

const EXIT_CODES = "\nExits with 1 if it finds a fault.";

const INIT_HELP = `
Environment:
  CHORUS_API_KEY           an existing agent's key, in place of an approval
  CHORUS_REVIEWER_API_KEY  its reviewer's key
  BROWSER                  the program that opens the approval page
${EXIT_CODES}`;

function withPlaceOptions(command: Command): Command {
  return command
    .option("--cwd <path>", "the repository (default: the current directory)")
    .option(
      "--allow <level>",
      `as for the daemon: ${ALLOW_LEVELS.join(", ")} (CHORUS_ALLOW, default ${DEFAULT_ALLOW})`,
    );
}

export function addSetupCommands(program: Command): void {
  const init = program
    .command("init")
    .description("Set this repository up for chorus daemon: the agents, the project and chorus.yaml.")
    .option("--url <url>", "the Chorus server (CHORUS_URL, default: the saved agent's, or ask)")
    .option("--agent <name or uuid>", "the saved agent to use, if there are several (CHORUS_AGENT_PROFILE)")
    .option("--project <name, prefix or uuid>", "the project to link, which is created if none has that name or prefix")
    .option("--client <client>", `${BACKEND_NAMES.join(", ")} (default: the one that is installed)`)
    .option("--acp-command <command>", "what starts the client of --client acp (CHORUS_ACP_COMMAND)")
    .option("-y, --yes", "ask nothing: take each default, and commit chorus.yaml if it passes")
    .option("--no-commit", "leave chorus.yaml in the checkout")
    .option("--no-browser", "only print the address of the approval page")
    .option("--no-reviewer", "make no reviewer, so that you verify each task");
  withPlaceOptions(init)
    .addHelpText("after", INIT_HELP)
    .action(async (flags) => (await import("../init/init.ts")).init(flags));

  withPlaceOptions(withLineupOptions(withConnectionOptions(program.command("doctor"))))
    .description("Check all that chorus daemon needs in this repository, and say how to mend what is wrong.")
    .option("--no-checks", "do not run the setup and the checks of chorus.yaml")
    .addHelpText("after", EXIT_CODES)
    .action(async (flags) => (await import("../doctor.ts")).doctor(flags));
}
