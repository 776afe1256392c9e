import type { Output, Usage } from "../../contract/host-protocol.ts";
import type { Allow } from "../choices.ts";

export interface Invocation {
  allow: Allow;
  /** The client presents the key in CHORUS_API_KEY there. */
  mcpUrl: string;
  /** The session to go on with, and the tokens that it has used so far. */
  resume: { sessionId: string; usage: Usage } | null;
  /** What the client would inherit. */
  env: NodeJS.ProcessEnv;
}

/** What a client's events say, in the same terms for every client. */
export interface Listener {
  /** The client has opened this session. */
  session(id: string): void;
  output(entry: Output): void;
  /** This run's totals so far. */
  usage(totals: Usage): void;
  /** The client's own account of how it went: why it failed, or undefined. The last one stands. */
  concluded(failure: string | undefined): void;
  /** The work is done, and only the exit is to come. */
  finished(): void;
  /** The client goes on without Chorus's tools. */
  disconnected(): void;
}

/** How to run one client headless. The prompt always goes to its standard input. */
export interface Backend<Event = never> {
  title: string;
  program: string;
  pathVariable: string;
  command(invocation: Invocation): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Returns the reader of one run's events, each a line of JSON. */
  reader(listener: Listener, invocation: Invocation): (event: Event) => void;
}

/** Files and folders, at any depth, through which a write would become a command that git or a client runs. */
export const PROTECTED_NAMES = [
  ".git",
  ".claude",
  ".claude.json",
  ".mcp.json",
  ".codex",
  ".agents",
  ".opencode",
  "opencode.json",
  "opencode.jsonc",
];

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export function totalOf(usages: Usage[]): Usage {
  const sum = (field: keyof Usage): number => usages.reduce((total, usage) => total + usage[field], 0);
  return { inputTokens: sum("inputTokens"), cachedTokens: sum("cachedTokens"), outputTokens: sum("outputTokens") };
}

export type Content = string | { text?: string }[] | undefined;

export function textOf(content: Content): string {
  return Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join("\n") : (content ?? "");
}

/** Each client prefixes Chorus's tools in its own way. */
export function bareToolName(name: string): string {
  return name.replace(/^.*chorus(-reviewer)?_+(?=chorus_)/, "");
}
