import type { Command } from "commander";

export function addPasswordCommands(_program: Command): void {}
