import type { BackendName } from "../choices.ts";
import type { Backend } from "./backend.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { openCode } from "./opencode.ts";

export const BACKENDS: Record<BackendName, Backend> = { "claude-code": claudeCode, codex, opencode: openCode };
