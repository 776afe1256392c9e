import type { Command } from "commander";
import { BACKLOG_KINDS } from "../../contract/backlog.ts";
import { CLIENTS } from "../../contract/client-names.ts";
import { EXPORT_FORMATS } from "../../contract/project-export.ts";
import { withConnectionOptions } from "./connection-options.ts";

const EXIT_CODES =
  "\nExits with 0 on success, 1 when Chorus refuses, and 2 for a wrong command, a bad key or no connection.";

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function addClientCommands(program: Command): void {
  program
    .command("login")
    .description(
      "Check an agent's key, with its reviewer's if the paste has both, and save it in ~/.chorus/config.json.",
    )
    .option("--url <url>", "the Chorus server (CHORUS_URL, default: ask)")
    .option("--api-key <key>", "the agent's key (CHORUS_API_KEY, default: ask)")
    .action(async (flags) => (await import("../login.ts")).login(flags));

  withConnectionOptions(
    program
      .command("status")
      .description("Print the morning report: what was merged, what is stuck, what it cost and where the time went.")
      .option("--since <when>", 'such as 12h, 7d or "2030-01-31 18:00" (default: when you last marked it as read)')
      .option("--json", "print the report as JSON"),
  )
    .addHelpText("after", EXIT_CODES)
    .action(async (flags) => (await import("../status/status.ts")).status(flags));

  withConnectionOptions(
    program
      .command("import")
      .description("Add a backlog's items to a project as tasks: all of them or none, and none twice.")
      .argument("<path>", "a file, or a folder such as a repository")
      .requiredOption("--project <project>", "its prefix or uuid")
      .addOption(
        program
          .createOption("--from <kind>", "the kind of backlog (default: tell by the content)")
          .choices(BACKLOG_KINDS),
      )
      .option("--dry-run", "print what would be imported, and import nothing"),
  )
    .addHelpText("after", EXIT_CODES)
    .action(async (path, flags) => (await import("../import/import.ts")).importBacklog(path, flags));

  withConnectionOptions(
    program
      .command("export")
      .description("Write a project as JSON that imports again, or its tasks as CSV.")
      .requiredOption("--project <project>", "its prefix or uuid")
      .addOption(
        program.createOption("--format <format>", "default: csv for a .csv file, or else json").choices(EXPORT_FORMATS),
      )
      .option("-o, --output <file>", "the file to write or replace (default: standard output)"),
  )
    .addHelpText("after", EXIT_CODES)
    .action(async (flags) => (await import("../export.ts")).exportCommand(flags));

  addAgentCommands(program.command("agents").description("Manage the saved agents, and install client plugins."));
  addMcpCommands(program.command("mcp").description("Call Chorus's tools as an agent."));

  const spec = program.command("spec").description("Mirror a repository's spec files to Chorus.");
  withConnectionOptions(
    spec
      .command("push")
      .description("Send what changed in a folder to a proposal's drafts or, once it is approved, to its documents.")
      .argument("<folder>", "openspec/changes/<slug>, or .chorus/specs/<slug>/<YYYY-MM-DD>-<change-slug>")
      .requiredOption("--proposal <uuid>", "the proposal that mirrors it")
      .option("--force", "overwrite edits that were made to documents in Chorus")
      .option("--tasks", "add the sections of OpenSpec's tasks.md as task drafts, even beside the proposal's own")
      .option("--no-tasks", "leave tasks.md out"),
  )
    .addHelpText("after", EXIT_CODES)
    .action(async (folder, flags) => (await import("../spec.ts")).push(folder, flags));
}

function addAgentCommands(agents: Command): void {
  agents
    .command("list", { isDefault: true })
    .description("List the saved agents, without their keys.")
    .action(async () => (await import("../agents.ts")).listAgents());
  withConnectionOptions(
    agents
      .command("add")
      .description("Save an agent's key, and install Chorus's plugin in its client. Run it again after an upgrade.")
      .option("--agents <clients>", `one or more of ${CLIENTS.join(", ")}, joined by commas (default: ask)`),
  )
    .option("--reviewer", "ask for the reviewers' key, if the API key came without it (CHORUS_REVIEWER_API_KEY)")
    .option("--no-reviewer", "forget the reviewers' key, in all of the agent's clients")
    .action(async (flags) => (await import("../agents-add.ts")).addAgent(flags));
  agents
    .command("remove")
    .description("Forget a saved agent and its key, and take its reviewer out of its clients.")
    .argument("<name-or-uuid>", "as chorus agents list shows it")
    .action(async (agent) => (await import("../agents.ts")).removeAgent(agent));
}

function addMcpCommands(mcp: Command): void {
  withConnectionOptions(
    mcp
      .command("call")
      .description("Call a tool, and print its result unchanged.")
      .argument("<tool>", "its name, as chorus mcp list shows it")
      .argument("[json]", "its arguments, as one JSON object")
      .option("--arg <name=value>", "one argument; repeat for more", collect)
      .option("--arg-file <name=path>", "one argument, as a file's exact text; - is standard input", collect)
      .option("--args-file <path>", "the arguments, from a JSON file; - is standard input"),
  )
    .addHelpText("after", EXIT_CODES)
    .action(async (tool, json, flags) => (await import("../mcp-call.ts")).call(tool, json, flags));

  withConnectionOptions(mcp.command("list").description("List the agent's tools, with their arguments.")).action(
    async (flags) => (await import("../mcp.ts")).list(flags),
  );
  withConnectionOptions(mcp.command("whoami").description("Print the agent, its permissions and its server.")).action(
    async (flags) => (await import("../mcp.ts")).whoami(flags),
  );
}
