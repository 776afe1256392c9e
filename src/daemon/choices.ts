export const BACKEND_NAMES = ["claude-code", "codex", "opencode"] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];
export const DEFAULT_BACKEND: BackendName = "claude-code";

export const ALLOW_LEVELS = ["chorus", "edits", "all"] as const;
export type Allow = (typeof ALLOW_LEVELS)[number];
export const DEFAULT_ALLOW: Allow = "edits";
