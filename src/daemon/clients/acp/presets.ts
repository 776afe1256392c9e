import type { AcpPresetName } from "../../choices.ts";
import type { Backend } from "../backend.ts";
import { type AcpAgent, untestedCaveats } from "./agent.ts";
import { acpBackend } from "./backend.ts";

function untested(agent: Omit<AcpAgent, "caveats">): Backend {
  return acpBackend({ ...agent, caveats: (allow) => untestedCaveats(agent.title, allow) });
}

export const ACP_PRESETS: Record<AcpPresetName, Backend> = {
  gemini: untested({
    title: "Gemini CLI",
    program: "gemini",
    pathVariable: "CHORUS_GEMINI_PATH",
    signIn: "Run gemini and sign in, or set GEMINI_API_KEY.",
    command: () => ({ args: ["--acp", "--approval-mode", "default"] }),
  }),
  copilot: untested({
    title: "Copilot CLI",
    program: "copilot",
    pathVariable: "CHORUS_COPILOT_PATH",
    signIn: "Run copilot login.",
    command: () => ({ args: ["--acp"] }),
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
  }),
  qwen: untested({
    title: "Qwen Code",
    program: "qwen",
    pathVariable: "CHORUS_QWEN_PATH",
    signIn: "Run qwen and sign in.",
    command: () => ({ args: ["--acp", "--approval-mode", "default"] }),
  }),
  kiro: untested({
    title: "Kiro CLI",
    program: "kiro-cli",
    pathVariable: "CHORUS_KIRO_PATH",
    signIn: "Run kiro-cli login.",
    command: () => ({ args: ["acp"] }),
  }),
};
