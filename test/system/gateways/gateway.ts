import { join } from "node:path";
import type { Credentials } from "../../../src/client/config.ts";
import { scratchDir } from "../../support/scratch.ts";
import { distDir } from "../../support/server-process.ts";

export interface GatewayOptions {
  agent: Credentials;
  reviewer?: Credentials;
  env?: Record<string, string>;
}

export interface Tokens {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

/** A run that the plugin asked the gateway for. */
export interface Run {
  session: string;
  prompt: string;
}

/** A stand-in for a client, with the built plugin installed in it. A test plays the model. */
export interface Gateway {
  /** Its own tools, by what they do. */
  tools: { reading: string[]; others: string[] };
  /** Its name for one of Chorus's tools. */
  mcpName(tool: string, server?: string): string;

  /** A new session of a person's. */
  open(): string;
  /** Begins a run in the session, and resolves to the context that the model has in it. */
  prompt(session: string, options?: { scheduled?: boolean }): Promise<string>;
  /** Starts a subagent, and resolves to its session and its context. */
  spawn(parent: string, goal: string): Promise<{ session: string; context: string }>;
  /** Resolves to what the model sees, and rejects with the reason if the plugin blocks the call. */
  call(session: string, tool: string, args?: object, execute?: () => Promise<string>): Promise<string>;

  start(): Promise<void>;
  stop(): Promise<void>;
  runs: Run[];
  /** The sessions whose run the plugin has ended. */
  aborted: string[];
  /** The model's last message, which ends the session's run. */
  answer(session: string, text: string, tokens?: Tokens): Promise<void>;
  fail(session: string, error: string): Promise<void>;
  /** A subagent ends, and its parent begins a run on the result. */
  handBack(child: string, parent: string, tokens?: Tokens): Promise<void>;
}

export function setupFor(client: string, { agent, reviewer }: GatewayOptions) {
  return { agent, reviewer, bundle: join(distDir, "plugins", client), home: scratchDir(client), env: {} };
}
