import { TRIGGERS } from "../contract/triggers.ts";

interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string; timeout: number; async?: boolean }[];
}

interface TableOptions {
  /** The tools whose calls wait for the guard. By default, all. */
  guarded?: RegExp;
  /** Further signs of a subagent's life. */
  idleEvents?: string[];
}

/** The `hooks` of a hooks.json. `command` runs the plugin's script. */
export function hookTable(
  command: string,
  { guarded, idleEvents = [] }: TableOptions = {},
): Record<string, HookGroup[]> {
  const on = (matcher?: string, timeout = 10): HookGroup => ({
    matcher,
    hooks: [{ type: "command", command, timeout }],
  });
  // In the background, so that no tool waits for it.
  const beat: HookGroup = { hooks: [{ type: "command", command: `${command} heartbeat`, timeout: 10, async: true }] };
  return {
    SessionStart: [on()],
    SubagentStart: [on()],
    PreToolUse: [on(guarded?.source), beat],
    PostToolUse: [on(`^mcp__.*__(${Object.values(TRIGGERS).flat().join("|")})$`)],
    SubagentStop: [on()],
    // The most that Codex allows this event.
    SessionEnd: [on(undefined, 3)],
    ...Object.fromEntries(idleEvents.map((event) => [event, [beat]])),
  };
}
