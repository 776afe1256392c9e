/** The clients that have a plugin, by the name that `--agents` takes. The setup guide shows them too. */
export const CLIENT_NAMES = {
  "claude-code": "Claude Code",
  codex: "Codex",
  opencode: "OpenCode",
  openclaw: "OpenClaw",
  hermes: "Hermes",
} as const;

export type Client = keyof typeof CLIENT_NAMES;

export const CLIENTS = Object.keys(CLIENT_NAMES) as Client[];
