import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "../client/connection.ts";
import { callTool, listTools } from "../client/tools.ts";
import type { Output } from "../contract/host-protocol.ts";
import type { TargetType } from "../contract/vocabulary.ts";
import { type ClientJob, type Listener, NO_USAGE } from "../daemon/clients/backend.ts";
import { readIfThere } from "../daemon/git/repository.ts";
import { writeInto } from "./sample-repository.ts";
import { tell } from "./terminal.ts";

const CHARACTERS_PER_TOKEN = 4;

/** What every script knows of this run of the demo. */
export interface Scene {
  ideaUuid: string;
  visitorMention: string;
  /** The length of a pause. */
  beatMs: number;
  isFirstTime(key: string): boolean;
}

export interface Target {
  targetType: TargetType;
  targetUuid: string;
}

/** What a script can do in one run: what a model can, except run a command. All of it shows as live output. */
export class Session {
  readonly #connection: Connection;
  #read: number;
  #written = 0;

  constructor(
    readonly scene: Scene,
    readonly job: ClientJob,
    private readonly listener: Listener,
    private readonly signal: AbortSignal,
  ) {
    this.#connection = {
      url: new URL(job.mcpUrl).origin,
      key: job.env.CHORUS_API_KEY ?? "",
      signal,
      timeoutMs: 60_000,
    };
    this.#read = job.prompt.length;
  }

  async connect(): Promise<void> {
    await listTools(this.#connection);
    this.#show({ type: "notice", text: "The model is scripted, and its tokens are estimated from the text." });
  }

  /** For a tool that answers in words, or whose answer the script does not need. */
  async call(tool: string, args: object = {}): Promise<string> {
    this.#show({ type: "tool_call", tool, text: JSON.stringify(args) });
    const text = await callTool(this.#connection, tool, args);
    this.#show({ type: "tool_result", tool, text });
    return text;
  }

  async ask<Result>(tool: string, args: object): Promise<Result> {
    return JSON.parse(await this.call(tool, args));
  }

  /** Undefined if the worktree has no such file. */
  read(path: string): string | undefined {
    const text = readIfThere(join(this.job.workplace.cwd, path));
    if (text === undefined) return undefined;
    this.#show({ type: "tool_call", tool: "Read", text: path });
    this.#show({ type: "tool_result", tool: "Read", text });
    return text;
  }

  async write(path: string, text: string): Promise<void> {
    await this.pause();
    this.#show({ type: "tool_call", tool: "Write", text: `${path}\n${text}` });
    await writeInto(this.job.workplace.cwd, path, text);
    this.#show({ type: "tool_result", tool: "Write", text: `Wrote ${path}.` });
  }

  say(text: string): void {
    this.#show({ type: "text", text });
  }

  /** A comment that mentions the visitor, so that it pops up on whichever page they have open. */
  async tellVisitor(target: Target, text: string): Promise<void> {
    this.say(text);
    await this.call("chorus_add_comment", { ...target, content: `${this.scene.visitorMention} ${text}` });
  }

  /** Says it on the page and in the terminal. `rest` follows "I have no script for". */
  async admitNoScript(target: Target, rest: string): Promise<void> {
    const text = `I have no script for ${rest}`;
    await this.tellVisitor(target, text);
    tell("No script", text);
  }

  pause(beats = 1): Promise<void> {
    return sleep(beats * this.scene.beatMs, undefined, { signal: this.signal });
  }

  #show(entry: Output): void {
    if (entry.type === "tool_result") this.#read += entry.text.length;
    else this.#written += entry.text.length;
    this.listener.output(entry);
    this.listener.usage({
      ...NO_USAGE,
      inputTokens: Math.ceil(this.#read / CHARACTERS_PER_TOKEN),
      outputTokens: Math.ceil(this.#written / CHARACTERS_PER_TOKEN),
    });
  }
}
