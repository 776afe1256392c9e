import type { Edit, Format } from "../editing/edits.ts";
import type { Variables } from "../editing/env.ts";
import { expandPath } from "../expand-path.ts";
import { planEnv } from "./env-file.ts";
import { type Plan, planSettings } from "./files.ts";
import type { Setup } from "./installer.ts";
import { authorizationIn } from "./plugin.ts";

/** What the installers of OpenClaw and Hermes share. Both clients fill in `${NAME}` from a `.env` of their own. */

export type McpEntries = Record<string, { headers?: object } | null>;

export const KEY_VARIABLE = "CHORUS_API_KEY";
export const REVIEWER_KEY_VARIABLE = "CHORUS_REVIEWER_API_KEY";

export type GatewayFiles = Record<"plugin" | "config" | "variables", string>;

/** The entry goes before its variable, since a running gateway reloads its settings as they change. */
export function planReviewerRemoval(
  { config, variables }: GatewayFiles,
  format: Format,
  edits: Edit[],
): Promise<Plan[]> {
  return Promise.all([
    planSettings(config, format, () => edits),
    planEnv(variables, { [REVIEWER_KEY_VARIABLE]: undefined }),
  ]);
}

export function keyVariables({ agent, reviewer }: Setup): Variables {
  return { [KEY_VARIABLE]: agent.key, [REVIEWER_KEY_VARIABLE]: reviewer?.key };
}

/** Keeps what else the user set on the entry at `path`, but no other way to reach the server or to sign in. */
export function pointAt(path: string[], entry: McpEntries[string] | undefined, url: string, variable: string): Edit[] {
  const otherKeys = authorizationIn(entry?.headers).filter((name) => name !== "Authorization");
  return [
    [[...path, "url"], `${url}/api/mcp`],
    [[...path, "headers", "Authorization"], `Bearer \${${variable}}`],
    ...otherKeys.map((name): Edit => [[...path, "headers", name], undefined]),
    ...["command", "args", "auth"].map((name): Edit => [[...path, name], undefined]),
  ];
}

/** The path in a variable, which may start with `~`. */
export function pathIn(value: string | undefined, home: string): string | undefined {
  const path = value?.trim();
  return path ? expandPath(path, home) : undefined;
}
