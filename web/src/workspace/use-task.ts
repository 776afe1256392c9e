import { useRead } from "../api/hooks.ts";
import type { Task } from "../tasks/types.ts";
import type { Conversation } from "./types.ts";

/** The task that a conversation is about, if it is about one. */
export function useTask({ entityType, entityUuid }: Conversation): Task | undefined {
  return useRead("getTask", entityType === "task" ? { taskUuid: entityUuid } : null).data;
}
