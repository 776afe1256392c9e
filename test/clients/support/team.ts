import { joinKeys } from "../../../src/contract/key-pair.ts";
import { REVIEWER_PERMISSIONS } from "../../../src/contract/permissions.ts";
import { agentClient, sendTo, signIn } from "../../support/clients.ts";

/** The default user, signed in, with a new project. */
export async function createTeam({ url }: { url: string }) {
  const lead = await signIn(url);
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Project" });

  async function agentWith(name: string, grants: object) {
    const { uuid } = await lead.api.createAgent({ name, ...grants });
    const { key } = await lead.api.createApiKey({ agentUuid: uuid });
    return { ...agentClient(sendTo(url), { uuid, name, key }), url };
  }

  return {
    url,
    lead,
    projectUuid: projectUuid as string,

    /** `preset` is "developer", "pm" or "admin". */
    agent: (preset = "developer", name = `${preset} agent`) => agentWith(name, { roles: [preset] }),

    /** An agent, a reviewer with the setup guide's permissions, and their keys as the guide shows them. */
    async pair(name = "Builder", preset = "pm") {
      const agent = await agentWith(name, { roles: [preset] });
      const reviewer = await agentWith(`${name} reviewer`, { permissions: REVIEWER_PERMISSIONS });
      return { agent, reviewer, paste: { url, key: joinKeys({ key: agent.key, reviewerKey: reviewer.key }) } };
    },

    async verdictsOn(targetUuid: string) {
      const { rows } = await lead.api.listComments({ targetType: "task", targetUuid });
      return rows.filter(({ content }) => content.includes("VERDICT"));
    },

    /** An open task with one criterion. Resolves to its uuid. */
    async task(title: string): Promise<string> {
      const tasks = [{ title, acceptanceCriteriaItems: [{ description: "It works" }] }];
      return (await lead.api.createTasks({ projectUuid, tasks })).tasks[0].uuid;
    },
  };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;
