import type { BackendName } from "../choices.ts";
import { acpCommand } from "./acp/command.ts";
import { ACP_PRESETS } from "./acp/presets.ts";
import type { Backend } from "./backend.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { openCode } from "./opencode.ts";

const BACKENDS: Record<Exclude<BackendName, "acp">, Backend> = {
  "claude-code": claudeCode,
  codex,
  opencode: openCode,
  ...ACP_PRESETS,
};

export interface NamedBackend extends Backend {
  /** What the server shows as the host's client. */
  name: string;
}

/** `command` starts the client of the backend `acp`, which throws without a usable one. */
export function backendNamed(name: BackendName, command?: string): NamedBackend {
  return { ...(name === "acp" ? acpCommand(command) : BACKENDS[name]), name };
}
