import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "../client/connection.ts";
import { ToolFailure } from "../client/errors.ts";
import { callTool } from "../client/tools.ts";
import { TURN_HEADER, type Turn, type TurnEnd, type Wake } from "../contract/host-protocol.ts";
import { runHost } from "../host/host.ts";
import type { Progress } from "../host/running-turn.ts";

const CHARACTERS_PER_TOKEN = 4;

export interface Actor {
  uuid: string;
  name: string;
  connection: Connection;
  /** The length of a pause. */
  beatMs: number;
}

/** The visitor may do anything between turns, or cut one short, so a script starts from what the server says. */
export type Script = (agent: ScriptedTurn, wakes: Wake[]) => Promise<TurnEnd | undefined>;

function mentionOf({ name, uuid }: Actor): string {
  return `@[${name}](agent:${uuid})`;
}

/** What a script can do in one turn. It reaches the server as any agent does, and all of it shows as live output. */
export class ScriptedTurn {
  readonly #actor: Actor;
  readonly #connection: Connection;
  readonly #progress: Progress;
  #read: number;
  #written = 0;

  constructor(actor: Actor, turn: Turn, progress: Progress) {
    this.#actor = actor;
    this.#connection = { ...actor.connection, headers: { [TURN_HEADER]: turn.uuid }, signal: progress.signal };
    this.#progress = progress;
    this.#read = turn.prompt.length;
  }

  /** For a tool that answers in words, or whose answer the script does not need. */
  async do(tool: string, args: object): Promise<string> {
    this.#show({ type: "tool_call", tool, text: JSON.stringify(args) });
    const text = await callTool(this.#connection, tool, args);
    this.#show({ type: "tool_result", tool, text });
    return text;
  }

  async ask<Result>(tool: string, args: object): Promise<Result> {
    return JSON.parse(await this.do(tool, args));
  }

  /** A comment that mentions them, which wakes them. */
  async tell(actors: Actor[], targetType: string, targetUuid: string, text: string): Promise<void> {
    const content = `${actors.map(mentionOf).join(" ")} ${text}`;
    await this.do("chorus_add_comment", { targetType, targetUuid, content });
  }

  /** Shows a step on the agent's own machine, which does not really happen. */
  async mime(tool: string, text: string, result: string): Promise<void> {
    this.#show({ type: "tool_call", tool, text });
    await this.pause(2);
    this.#show({ type: "tool_result", tool, text: result });
  }

  write(text: string): void {
    this.#show({ type: "text", text });
  }

  /** Also in the terminal. */
  say(text: string): void {
    this.write(text);
    console.log(`  ${this.#actor.name}: ${text}`);
  }

  pause(beats = 1): Promise<void> {
    return sleep(beats * this.#actor.beatMs, undefined, { signal: this.#progress.signal });
  }

  #show(entry: Parameters<Progress["output"]>[0]): void {
    if (entry.type === "tool_result") this.#read += entry.text.length;
    else this.#written += entry.text.length;
    this.#progress.output(entry);
    this.#progress.usage({
      inputTokens: Math.ceil(this.#read / CHARACTERS_PER_TOKEN),
      cachedTokens: 0,
      outputTokens: Math.ceil(this.#written / CHARACTERS_PER_TOKEN),
    });
  }
}

/** Is the agent's host until `signal` stops it, and plays the script at each wake. */
export function host(actor: Actor, script: Script, signal: AbortSignal): Promise<void> {
  return runHost({
    connection: actor.connection,
    // A script keeps its memory in one place, so its turns must not overlap.
    registration: { client: "script", machine: "demo", directory: "/demo/public-api", capacity: 1 },
    signal,
    async runTurn(turn, progress) {
      const agent = new ScriptedTurn(actor, turn, progress);
      progress.output({ type: "notice", text: "Scripted: no model runs, and tokens are estimated from the text." });
      if (turn.wakes.some(({ action }) => action === "instruction"))
        agent.write("A real agent would act on your instruction now. I can only go on with my script.");
      try {
        return (await script(agent, turn.wakes)) ?? { outcome: "done" };
      } catch (error) {
        if (!(error instanceof ToolFailure)) throw error;
        agent.say(`I was refused: ${error.message}`);
        return { outcome: "done" };
      }
    },
  });
}
