import type { Command } from "commander";
import type { ServerFlags } from "../../server/config/config.ts";
import { DEFAULT_DATA_DIR } from "../../server/config/defaults.ts";

type Action = (file: string, flags: ServerFlags) => Promise<void>;

const DATABASE_HELP = `
The database is the one that the server would use: DATABASE_URL or DB_*, or else the embedded one.`;

export function addBackupCommands(program: Command): void {
  function onDatabase(name: string, load: () => Promise<Action>): Command {
    return program
      .command(name)
      .option(
        "-d, --data-dir <path>",
        `where the embedded database lives (CHORUS_DATA_DIR, default ${DEFAULT_DATA_DIR})`,
      )
      .addHelpText("after", DATABASE_HELP)
      .action(async (file: string, flags: ServerFlags) => {
        // The flag may also stand before the command's name.
        await (await load())(file, { dataDir: flags.dataDir ?? program.opts().dataDir });
      });
  }

  onDatabase("backup", async () => (await import("../backup.ts")).backup)
    .description("Write all data to a file that either kind of database can restore. The server may be running.")
    .argument("<file>", "the file to write or replace, or - for standard output");
  onDatabase("restore", async () => (await import("../restore.ts")).restore)
    .description("Load a backup into an empty database, all or nothing.")
    .argument("<file>", "the backup, or - for standard input");
}
