import type { Command } from "commander";

export function addDaemonCommands(_program: Command): void {}
