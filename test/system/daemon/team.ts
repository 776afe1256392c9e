import { expect } from "vitest";
import { agentClient, personClient, type Send } from "../../support/clients.ts";

const PATIENTLY = { interval: 50, timeout: 180_000 };

/** The default user of a running server, signed in, with a new project. */
export async function createTeam(url: string) {
  const send: Send = (path, init) => fetch(url + path, { ...init, headers: { origin: url, ...init?.headers } });
  const lead = await personClient(send, "admin@chorus.local", "chorus");
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Shop" });
  return {
    lead,
    projectUuid: projectUuid as string,
    async agent(preset = "admin", name = "builder") {
      const { uuid } = await lead.api.createAgent({ name, roles: [preset] });
      return agentClient(send, { uuid, name, key: (await lead.api.createApiKey({ agentUuid: uuid })).key });
    },
  };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;

/** An agent's conversation about one entity, as its owner sees it. */
export function conversationOf(
  { lead: { api } }: Pick<Team, "lead">,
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
