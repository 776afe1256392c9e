import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, callTool, ToolFailure } from "../client/tools.ts";

/** Long enough for a visitor to follow each step. */
const BEAT_MS = 900;

/** A scripted agent: a key, and a voice in the terminal. It reaches the server as any agent does. */
export class ScriptedAgent {
  readonly #name: string;
  readonly #connection: Connection;

  constructor(name: string, connection: Connection) {
    this.#name = name;
    this.#connection = connection;
  }

  /** For a tool that answers in words, or whose answer the script does not need. */
  async do(tool: string, args: object): Promise<void> {
    await callTool(this.#connection, tool, args);
  }

  async ask<Result>(tool: string, args: object): Promise<Result> {
    return JSON.parse(await callTool(this.#connection, tool, args));
  }

  say(line: string): void {
    console.log(`  ${this.#name}: ${line}`);
  }

  pause(beats = 1): Promise<void> {
    return sleep(beats * BEAT_MS, undefined, { signal: this.#connection.signal });
  }

  /**
   * Takes `step` again and again until the demo stops. The visitor may do anything meanwhile, so each step
   * starts from what the server says, and a refusal ends only that step.
   */
  async keep(step: () => Promise<void>): Promise<void> {
    let lastRefusal = "";
    try {
      for (;;) {
        await step().catch((error) => {
          if (!(error instanceof ToolFailure)) throw error;
          if (error.message !== lastRefusal) this.say(`was refused: ${error.message}`);
          lastRefusal = error.message;
        });
        await this.pause();
      }
    } catch (error) {
      if (!this.#connection.signal?.aborted) this.say(`stops: ${error instanceof Error ? error.message : error}`);
    }
  }
}
