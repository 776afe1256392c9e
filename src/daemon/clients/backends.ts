import type { BackendName } from "../choices.ts";
import type { Backend } from "./backend.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { openCode } from "./opencode.ts";

export const BACKENDS: Record<BackendName, Backend> = { "claude-code": claudeCode, codex, opencode: openCode };

export interface NamedBackend extends Backend {
  /** What the server shows as the host's client. */
  name: string;
}

/** One of these by its name, or the caller's own. */
export function backendFor(choice: BackendName | NamedBackend): NamedBackend {
  return typeof choice === "string" ? { ...BACKENDS[choice], name: choice } : choice;
}
