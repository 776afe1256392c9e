interface Client {
  id: string;
  name: string;
  /** Where its entry goes. Never in a repository, where an agent could commit the key. */
  file: string;
  entry(url: string, authorization: string): string;
}

function json(value: object): string {
  return JSON.stringify(value, null, 2);
}

/** Each entry goes into a file. A command would leave the key in the shell's history and the process list. */
export const CLIENTS: Client[] = [
  {
    id: "claude-code",
    name: "Claude Code",
    file: "~/.claude.json",
    entry: (url, Authorization) => json({ mcpServers: { chorus: { type: "http", url, headers: { Authorization } } } }),
  },
  {
    id: "codex",
    name: "Codex",
    file: "~/.codex/config.toml",
    entry: (url, authorization) =>
      [
        "[mcp_servers.chorus]",
        `url = "${url}"`,
        `http_headers = { Authorization = "${authorization}" }`,
        // An unattended Codex refuses the tools that it would have to ask about.
        'default_tools_approval_mode = "approve"',
      ].join("\n"),
  },
  {
    id: "opencode",
    name: "OpenCode",
    file: "~/.config/opencode/opencode.json",
    entry: (url, Authorization) =>
      json({ mcp: { chorus: { type: "remote", url, oauth: false, headers: { Authorization } } } }),
  },
  {
    id: "openclaw",
    name: "OpenClaw",
    file: "~/.openclaw/openclaw.json",
    entry: (url, Authorization) =>
      json({ mcp: { servers: { chorus: { url, transport: "streamable-http", headers: { Authorization } } } } }),
  },
  {
    id: "hermes",
    name: "Hermes",
    file: "~/.hermes/config.yaml",
    entry: (url, authorization) =>
      [
        "mcp_servers:",
        "  chorus:",
        `    url: "${url}"`,
        "    headers:",
        `      Authorization: "${authorization}"`,
      ].join("\n"),
  },
];

export function genericEntry(url: string, authorization: string): string {
  return `${url}\nAuthorization: ${authorization}`;
}
