// The files in a plugin's folder that both the plugin and the installer read.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { SavedAgent } from "./config.ts";

/** The installer leaves this beside a plugin, to say whose it is. The key stays in `~/.chorus/config.json`. */
export const AGENT_FILE = "agent.json";

export type InstalledAgent = Pick<SavedAgent, "url" | "uuid">;

export function installedAgent(folder: string): InstalledAgent {
  return JSON.parse(readFileSync(join(folder, AGENT_FILE), "utf8"));
}

/** The build writes it. The reviewers take a client's format only later, when it is known whose key they use. */
export const REVIEWERS_FILE = "reviewers.json";

export type Reviewer = Record<"name" | "description" | "body", string>;

export function readReviewers(folder: string): Reviewer[] {
  return JSON.parse(readFileSync(join(folder, REVIEWERS_FILE), "utf8"));
}
