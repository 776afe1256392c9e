import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk/unstable";
import { isRecord } from "../../../contract/collections.ts";
import { REVIEWER_SERVER } from "../../../contract/reviewers.ts";

/** What an agent's account of a tool call says. The protocol has no field for an MCP tool's server. */

/** All that has been said of one call. */
export type ToolCall = ToolCallUpdate;

/** A server's name and its tool's, as the agents join them. */
const QUALIFIED_NAME = new RegExp(
  `^(?:mcp_{1,2}|@)?(chorus|${REVIEWER_SERVER})(?:_{1,2}|[-/.]|: )(chorus_[a-z_]+)(?:: \\2)?$`,
);

/** The arguments in which agents name a file or a folder. */
const PATH_ARGUMENT = /(path|paths|file_?name|dir|directory|source|destination)$/i;

const GOOSE_KINDS = new Map<string | undefined, ToolKind>([
  ["read", "read"],
  ["tree", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["shell", "execute"],
]);

function at(value: unknown, ...keys: string[]): string | undefined {
  const found = keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
  return typeof found === "string" ? found : undefined;
}

/** The name of the tool's MCP server, from the agents that give it apart from the tool's. */
function serverOf({ _meta }: ToolCall): string | undefined {
  return at(_meta, "gemini-cli", "mcp", "server_name") || at(_meta, "kiro", "mcpServerName");
}

/** The tool's name in a field that the agent fills from its own register of tools, never from the model's words. */
function registeredName(call: ToolCall): string | undefined {
  const { name, _meta } = call;
  const tool = at(_meta, "gemini-cli", "mcp", "tool_name") ?? at(_meta, "kiro", "toolName");
  return [serverOf(call), tool].filter(Boolean).join("/") || (name ?? at(_meta, "toolName") ?? gooseToolOf(call));
}

/** An agent may guess such a tool's kind from its name or its hints, but its paths need not be on this machine. */
export function isOfMcpServer(call: ToolCall): boolean {
  return Boolean(serverOf(call) || registeredName(call)?.startsWith("mcp_"));
}

function gooseToolOf({ _meta }: ToolCall): string | undefined {
  return at(_meta, "goose", "toolCall", "toolName");
}

/** Goose gives every call the kind "other", but names its tool. */
export function kindOf(call: ToolCall): ToolKind {
  return GOOSE_KINDS.get(gooseToolOf(call)?.replace(/^developer__/, "")) ?? call.kind ?? "other";
}

/**
 * A model can word a command or a query so that the call's title is a tool's name. So a title counts only if nothing
 * marks the call as one of the agent's own, and the model's input is there to show that the title is not part of it.
 */
function hasOwnTitle({ kind, title, rawInput, locations }: ToolCall): boolean {
  if ((kind ?? "other") !== "other" || locations?.length || !isRecord(rawInput) || "command" in rawInput) return false;
  return !Object.values(rawInput).some((value) => typeof value === "string" && value.trim() === title);
}

/** Which of Chorus's servers and tools a call is for, if any. */
export function chorusToolOf(call: ToolCall): { server: string; tool: string } | undefined {
  const name = registeredName(call) ?? (hasOwnTitle(call) ? call.title : undefined);
  const [, server, tool] = QUALIFIED_NAME.exec(name ?? "") ?? [];
  return server && tool && call.kind !== "execute" ? { server, tool } : undefined;
}

/** Every file and folder that the call names anywhere. */
export function pathsOf({ locations, content, rawInput }: ToolCall): string[] {
  const named = Object.entries(isRecord(rawInput) ? rawInput : {}).filter(([name]) => PATH_ARGUMENT.test(name));
  return [
    ...(locations ?? []).map(({ path }) => path),
    ...(content ?? []).flatMap((part) => (part.type === "diff" ? part.path : [])),
    ...named.flatMap(([, value]) => value),
  ].filter((path): path is string => typeof path === "string" && path !== "");
}

export function isWrite({ kind }: ToolCall): boolean {
  return kind === "edit" || kind === "delete" || kind === "move";
}

/** What the job's output calls the tool. */
export function labelOf(call: ToolCall): string {
  const isOneWord = /^[\w./-]+$/.test(call.title ?? "") && (call.kind ?? "other") === "other";
  // Too easily forged for a permission, but an agent that has not asked may name the tool nowhere else.
  const titled =
    call.kind === "execute" ? undefined : /^(?:chorus[-_])?(chorus_[a-z_]+)(?:$|[ (:])/.exec(call.title ?? "")?.[1];
  return chorusToolOf(call)?.tool ?? registeredName(call) ?? titled ?? (isOneWord ? call.title : call.kind) ?? "tool";
}
