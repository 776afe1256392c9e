import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { onTestFinished } from "vitest";
import type { Credentials } from "../../../src/client/config.ts";
import { listen } from "../../../src/server/http/listen.ts";
import { scratchDir } from "../../support/scratch.ts";
import { distDir } from "../../support/server-process.ts";
import type { World } from "../../support/world.ts";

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
  tools: { reading: string[]; others: string[]; asksPerson: string };
  /** What its MCP entry sends besides the key. */
  headers: Record<string, string>;
  /** Its name for one of Chorus's tools. */
  mcpName(tool: string, server?: string): string;

  /** A new session of a person's. */
  open(): string;
  /** Begins a run in the session, and resolves to the context that the model has in it. */
  prompt(session: string, options?: { scheduled?: boolean }): Promise<string>;
  /** Starts a subagent, and resolves to its session and its context. */
  spawn(parent: string, goal: string): Promise<{ session: string; context: string }>;
  /**
   * Resolves to what the model sees, and rejects with the reason if the plugin blocks the call. `execute` rejects for
   * a result with `isError`.
   */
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

export function withoutKey({ Authorization: _, ...headers }: Record<string, string>): Record<string, string> {
  return headers;
}

export function outcomeOf(execute: () => Promise<string>): Promise<{ result?: string; error?: string }> {
  return execute().then(
    (result) => ({ result }),
    ({ message }) => ({ error: message }),
  );
}

/** The world's server on a port, which a test can take down and bring back. */
export async function serve(world: World) {
  const handle = getRequestListener(({ url, method, headers, body, signal }) => {
    const { pathname, search } = new URL(url);
    return world.send(pathname + search, { method, headers, body, signal, duplex: "half" });
  });
  let listener = await listen(handle, "127.0.0.1", 0);
  const { port } = listener;
  onTestFinished(() => listener?.close());
  return {
    url: `http://127.0.0.1:${port}`,
    async down() {
      await listener.close();
      listener = undefined;
    },
    async up() {
      listener = await listen(handle, "127.0.0.1", port);
    },
  };
}
