import type { Command } from "commander";

/** Adds the options that `resolveConnection` reads. */
export function withConnectionOptions(command: Command): Command {
  return command
    .option("--url <url>", "the Chorus server (CHORUS_URL, default: the saved agent's)")
    .option("--api-key <key>", "an agent's key (CHORUS_API_KEY, default: the saved agent's)")
    .option("--agent <name or uuid>", "the saved agent to act as (CHORUS_AGENT_PROFILE, default: the only one)");
}
