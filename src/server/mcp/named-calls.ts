import type { Tool } from "@modelcontextprotocol/server";
import { describeCall, type Omission, parseCall, READ_MORE_TOOL } from "../../contract/replies.ts";
import type { Reply } from "../../contract/shortening.ts";
import { TOOLS } from "./tools.ts";

/**
 * A model can call only the tools that it is offered, and a worker's list is kept short. So `chorus_read_more`, which
 * every list has, makes any reading call on its behalf.
 */

export interface Call {
  tool: string;
  args: Record<string, unknown>;
}

/** The reading call that a call of `chorus_read_more` carries, if it carries one. */
export function carriedBy({ tool, args: { from } }: Call): Call | undefined {
  const carried = tool === READ_MORE_TOOL && typeof from === "string" ? parseCall(from.trim()) : undefined;
  return carried && TOOLS.get(carried.tool)?.operation.effect === "read" ? carried : undefined;
}

/** A caller that lacks a list's tool cannot ask for the next page by itself. The first part of each page names it. */
export function withNextPage(reply: Reply, { tool, args }: Call): Reply {
  if (typeof reply === "string" || args.skip !== undefined) return reply;
  const left = Number(reply.total) - Number(reply.page) * Number(reply.pageSize);
  if (!(left > 0)) return reply;
  const call = describeCall(tool, { ...(args as Record<string, string>), page: Number(reply.page) + 1 });
  return { ...reply, omitted: [...omissionsIn(reply), { what: `${left} more on later pages`, call }] };
}

function omissionsIn(reply: Reply): Omission[] {
  return typeof reply !== "string" && Array.isArray(reply.omitted) ? reply.omitted : [];
}

/** Words a call so that a caller with these tools can make it. */
export type CallNamer = (call: string) => string;

export function callNamerFor(listed: () => Tool[]): CallNamer {
  let names: Set<string> | undefined;
  return (call) => {
    names ??= new Set(listed().map(({ name }) => name));
    const tool = parseCall(call)?.tool;
    return !tool || names.has(tool) ? call : describeCall(READ_MORE_TOOL, { from: call });
  };
}

export function withListedCalls(reply: Reply, nameCall: CallNamer): Reply {
  const omitted = omissionsIn(reply).map(({ what, call }) => ({ what, call: nameCall(call) }));
  return typeof reply === "string" || omitted.length === 0 ? reply : { ...reply, omitted };
}
