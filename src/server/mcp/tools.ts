import type { Tool } from "@modelcontextprotocol/server";
import type { Page } from "../../contract/api.ts";
import type { Permission } from "../../contract/permissions.ts";
import { READ_MORE_TOOL } from "../../contract/replies.ts";
import type { Reply } from "../../contract/shortening.ts";
import { type Caller, can } from "../../core/caller.ts";
import type { Operation } from "../../core/operation.ts";
import type { Outcome } from "../../core/transaction.ts";
import { REPLACING_TOOLS } from "../../core/unread-parts.ts";
import { CATALOGUE } from "../catalogue.ts";
import { plainSchema } from "./schemas.ts";

interface ToolEntry {
  operation: Operation;
  definition: Tool;
  /** What an agent must hold to see it listed. A tool that needs only a read permission is listed for all. */
  listedWith: Permission | undefined;
}

/** All that a worker needs, for agents that should not pay for the full list. */
const WORKER_TOOLS = [
  "chorus_checkin",
  "chorus_claim_next_task",
  "chorus_get_task_context",
  "chorus_get_document",
  "chorus_report_work",
  "chorus_add_comment",
  "chorus_finish_task",
  "chorus_release_task",
  READ_MORE_TOOL,
];

/** MCP calls every tool destructive that does more than add. It takes a missing `idempotentHint` as false. */
export function annotationsOf({ effect, idempotent }: Pick<Operation, "effect" | "idempotent">): Tool["annotations"] {
  return {
    readOnlyHint: effect === "read",
    destructiveHint: effect === "overwrite" || effect === "destroy",
    ...(idempotent && { idempotentHint: true }),
    openWorldHint: false,
  };
}

function entryOf(name: string, operation: Operation): ToolEntry {
  const { description, permission, alwaysListed } = operation;
  const annotations = annotationsOf(operation);
  // The round trip drops the keys that hold no value.
  const inputSchema: Tool["inputSchema"] = JSON.parse(JSON.stringify(plainSchema(operation.input, "tool")));
  if (name in REPLACING_TOOLS)
    inputSchema.properties = { ...inputSchema.properties, replaceUnread: { type: "boolean" } };
  const isOpen = typeof permission !== "string" || permission === "people" || permission.endsWith(":read");
  const listedWith = isOpen || alwaysListed ? undefined : permission;
  return { operation, definition: { name, description, inputSchema, annotations }, listedWith };
}

export const TOOLS = new Map<string, ToolEntry>(
  CATALOGUE.flatMap(([, operation]) =>
    operation.tool ? [[operation.tool, entryOf(operation.tool, operation)] as const] : [],
  ),
);

export function toolsListedFor(caller: Caller, workerOnly: boolean): Tool[] {
  return [...TOOLS.values()]
    .filter(({ listedWith }) => !listedWith || can(caller, listedWith))
    .filter(({ definition }) => !workerOnly || WORKER_TOOLS.includes(definition.name))
    .map(({ definition }) => definition);
}

export function toolReply(operation: Operation, { result, warnings: noted }: Outcome<object>): Reply {
  const warnings = noted.map(({ message }) => message);
  let reply = operation.brief?.(result) ?? result;
  if (typeof reply === "string") return [reply, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n");
  if (operation.list) {
    const { rows, ...paging } = reply as Page<unknown>;
    reply = { [operation.list]: rows, returned: rows.length, ...paging };
  }
  return warnings.length > 0 ? { ...reply, warnings } : { ...reply };
}
