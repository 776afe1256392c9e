import type { Command } from "commander";

export function addInstallCommands(_agents: Command): void {}
