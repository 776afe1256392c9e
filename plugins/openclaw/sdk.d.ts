/** OpenClaw resolves this for its plugins. */
declare module "openclaw/plugin-sdk/agent-harness" {
  export function resolveActiveEmbeddedRunSessionId(sessionKey: string): string | undefined;
  export function abortAgentHarnessRun(sessionId: string): boolean;
}
