import type { ContentChunk, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { isRecord } from "../../../contract/collections.ts";
import type { Output } from "../../../contract/host-protocol.ts";
import { kindOf, labelOf, type ToolCall } from "./tool-calls.ts";

function hasInput({ rawInput }: ToolCall): boolean {
  return isRecord(rawInput) && Object.keys(rawInput).length > 0;
}

function textOf(part: ToolCallContent): string[] {
  if (part.type === "diff") return [`Changed ${part.path}`];
  return part.type === "content" && part.content.type === "text" ? [part.content.text] : [];
}

function resultOf({ content, rawOutput, status }: ToolCall): string {
  // The diff of a call that has failed was only proposed.
  const parts = (content ?? []).filter(({ type }) => type !== "diff" || status === "completed");
  const text = parts.flatMap(textOf).join("\n");
  if (text || rawOutput == null) return text || (status ?? "");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}

/** Turns an agent's chunks and updates into whole messages, calls and results. A secret is masked only when whole. */
export class Transcript {
  /** What the agent did last. */
  last: "nothing" | "message" | "call" = "nothing";
  lastChunk = "";
  #message = { id: undefined as ContentChunk["messageId"], text: "" };
  /** The calls that have not ended. One that is shown has a label. */
  readonly #calls = new Map<string, { call: ToolCall; label?: string }>();

  constructor(private readonly output: (entry: Output) => void) {}

  addChunk({ content, messageId }: ContentChunk): void {
    if (content.type !== "text" || !content.text) return;
    if (messageId !== this.#message.id) this.flush();
    this.#message = { id: messageId, text: this.#message.text + content.text };
    if (content.text.trim()) [this.last, this.lastChunk] = ["message", content.text];
  }

  /** Ends the message that is under way. */
  flush(): void {
    const { text } = this.#message;
    this.#message.text = "";
    if (text) this.output({ type: "text", text });
  }

  notice(text: string): void {
    this.flush();
    this.output({ type: "notice", text });
  }

  /** A model may use an id twice, and the new call must inherit nothing. */
  beginCall(update: ToolCallUpdate): ToolCall {
    const { label } = this.#calls.get(update.toolCallId) ?? {};
    this.#calls.set(update.toolCallId, { call: { toolCallId: update.toolCallId }, label });
    return this.updateCall(update);
  }

  /** Returns all that is known of the call. It is shown once it runs or is asked for, since its input may come late. */
  updateCall(update: ToolCallUpdate, isAsked = false): ToolCall {
    const known = this.#calls.get(update.toolCallId);
    const changes = Object.entries(update).filter(([, value]) => value != null);
    const call: ToolCall = { ...(known?.call ?? update), ...Object.fromEntries(changes) };
    call.kind = kindOf(call);
    let label = known?.label;
    if (!label && (isAsked || (call.status ?? "pending") !== "pending")) {
      label = labelOf(call);
      this.flush();
      const text = hasInput(call) ? JSON.stringify(call.rawInput) : (call.title ?? "");
      this.output({ type: "tool_call", tool: label, text });
      this.last = "call";
    }
    this.#calls.set(call.toolCallId, { call, label });
    if (call.status === "completed" || call.status === "failed") {
      this.#calls.delete(call.toolCallId);
      this.output({ type: "tool_result", tool: label, text: resultOf(call) });
    }
    return call;
  }
}
