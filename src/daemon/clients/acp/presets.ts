import { WORKERS_VARIABLE } from "../../../client/connection.ts";
import { REVIEWER_SERVER } from "../../../contract/reviewers.ts";
import type { AcpPresetName, Allow } from "../../choices.ts";
import type { Backend } from "../backend.ts";
import { type AcpAgent, untestedCaveats } from "./agent.ts";
import { acpBackend } from "./backend.ts";
import { GEMINI } from "./gemini.ts";

function untested(agent: Omit<AcpAgent, "caveats">): Backend {
  return acpBackend({ ...agent, caveats: (allow) => untestedCaveats(agent.title, allow) });
}

/** Copilot's kinds of tool. It ends its turn at each request that is refused, but not at one that these rules deny. */
const COPILOT_DENIES: Record<Allow, string[]> = { chorus: ["shell", "write", "url"], edits: ["url"], all: [] };

/** It runs unasked any command that it thinks only reads, and such a command can read any file. */
const QWEN_WITHOUT: Record<Allow, string[]> = {
  chorus: ["run_shell_command", "write_file", "edit", "notebook_edit", "web_fetch", "web_search"],
  edits: ["run_shell_command", "web_fetch", "web_search"],
  all: [],
};

export const ACP_PRESETS: Record<AcpPresetName, Backend> = {
  gemini: acpBackend(GEMINI),
  copilot: untested({
    title: "Copilot CLI",
    program: "copilot",
    pathVariable: "CHORUS_COPILOT_PATH",
    signIn: "Run copilot login, or set COPILOT_GITHUB_TOKEN.",
    command: ({ allow, env }) => ({
      args: [
        ["--acp", "--allow-tool=chorus"],
        [...COPILOT_DENIES[allow], ...(env[WORKERS_VARIABLE] ? [REVIEWER_SERVER] : [])].map(
          (kind) => `--deny-tool=${kind}`,
        ),
        // Its own MCP server acts on GitHub as the user.
        allow === "all" ? [] : ["--disable-builtin-mcps", "--disallow-temp-dir"],
      ].flat(),
      env: { COPILOT_ALLOW_ALL: undefined },
    }),
    failing: /^Error: /,
    addsUpPrompts: true,
  }),
  cursor: untested({
    title: "Cursor CLI",
    program: "cursor-agent",
    pathVariable: "CHORUS_CURSOR_PATH",
    signIn: "Run cursor-agent login, or set CURSOR_API_KEY.",
    command: () => ({ args: ["acp"] }),
  }),
  goose: untested({
    title: "Goose",
    program: "goose",
    pathVariable: "CHORUS_GOOSE_PATH",
    signIn: "Run goose configure.",
    command: () => ({ args: ["acp"], env: { GOOSE_MODE: "approve" } }),
    failing: /^Ran into this error: /,
  }),
  qwen: untested({
    title: "Qwen Code",
    program: "qwen",
    pathVariable: "CHORUS_QWEN_PATH",
    signIn: "Run qwen and sign in.",
    obeysEnvFile: true,
    command: ({ allow, kind }) => ({
      args: [
        ["--acp", "--approval-mode", "default"],
        ["--exclude-tools", "ask_user_question", "enter_plan_mode", ...QWEN_WITHOUT[allow]],
        kind === "review"
          ? ["--exclude-tools", "agent", "--allowed-mcp-server-names", "chorus", "--extensions", "none"]
          : [],
      ].flat(),
      // Otherwise it starts on the prompt before it has connected to Chorus.
      env: { QWEN_CODE_LEGACY_MCP_BLOCKING: "1" },
    }),
  }),
  kiro: untested({
    title: "Kiro CLI",
    program: "kiro-cli",
    pathVariable: "CHORUS_KIRO_PATH",
    signIn: "Run kiro-cli login.",
    command: () => ({ args: ["acp"] }),
  }),
};
