/** The clients that the daemon drives through their own command lines. */
export const NATIVE_BACKEND_NAMES = ["claude-code", "codex", "opencode"] as const;

/** The clients that it knows how to start on the Agent Client Protocol. */
export const ACP_PRESET_NAMES = ["gemini", "copilot", "cursor", "goose", "qwen", "kiro"] as const;
export type AcpPresetName = (typeof ACP_PRESET_NAMES)[number];

/** `acp` is any other client on that protocol, and needs a command. */
export const BACKEND_NAMES = [...NATIVE_BACKEND_NAMES, ...ACP_PRESET_NAMES, "acp"] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];
export const DEFAULT_BACKEND: BackendName = "claude-code";

export const ALLOW_LEVELS = ["chorus", "edits", "all"] as const;
export type Allow = (typeof ALLOW_LEVELS)[number];
export const DEFAULT_ALLOW: Allow = "edits";
