import { expect } from "vitest";
import type { Person } from "../../support/clients.ts";

const PATIENTLY = { interval: 50, timeout: 180_000 };

/** An agent's conversation about one entity, as its owner sees it. */
export function conversationOf(
  { lead: { api } }: { lead: Person },
  agentUuid: string,
  entityUuid: string,
  entityType = "idea",
) {
  const read = async () => (await api.listConversations({ agentUuid, entityUuid })).rows[0];
  const id = async () => ({ conversationUuid: (await read()).uuid });
  /** Oldest first. */
  const turns = async () => (await api.listTurns({ ...(await id()), pageSize: 100 })).rows.reverse();
  return {
    read,
    turns,
    instruct: (text: string) => api.instructAgent({ agentUuid, entityType, entityUuid, text }),
    interrupt: async () => api.interruptConversation(await id()),
    resume: async () => api.resumeConversation(await id()),
    /** The turn of that number, once it is over. */
    async ended(number: number) {
      await expect.poll(async () => (await turns())[number - 1]?.endedAt, PATIENTLY).toBeTruthy();
      return (await turns())[number - 1];
    },
    /** The newest turn's output. */
    output: async () => (await api.getTurnOutput({ turnUuid: (await turns()).at(-1).uuid, limit: 500 })).entries,
  };
}
