import type { Command } from "commander";

export function addPasswordCommands(program: Command): void {
  program
    .command("hash-password")
    .description("Print the hash for SUPER_ADMIN_PASSWORD_HASH. Asks for the password, or reads it from a pipe.")
    .action(async () => (await import("../hash-password.ts")).printPasswordHash());
}
