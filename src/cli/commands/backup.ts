import type { Command } from "commander";
import { DEFAULT_DATA_DIR } from "../../server/defaults.ts";

const DATABASE_HELP = `
The database is the one that the server would use: DATABASE_URL or DB_*, or else the embedded one.`;

export function addBackupCommands(program: Command): void {
  function onDatabase(name: "backup" | "restore"): Command {
    return program
      .command(name)
      .option(
        "-d, --data-dir <path>",
        `where the embedded database lives (CHORUS_DATA_DIR, default ${DEFAULT_DATA_DIR})`,
      )
      .addHelpText("after", DATABASE_HELP)
      .action(async (file: string, flags: { dataDir?: string }) => {
        // The flag may also stand before the command's name.
        await (await import("../backup.ts"))[name](file, { dataDir: flags.dataDir ?? program.opts().dataDir });
      });
  }

  onDatabase("backup")
    .description("Write all data to a file that either kind of database can restore. The server may be running.")
    .argument("<file>", "the file to write or replace, or - for standard output");
  onDatabase("restore")
    .description("Load a backup into an empty database, all or nothing.")
    .argument("<file>", "the backup, or - for standard input");
}
