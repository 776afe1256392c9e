import { agentClient, sendTo, signIn } from "../../support/clients.ts";

/** The default user, signed in, with a new project. */
export async function createTeam({ url }: { url: string }) {
  const lead = await signIn(url);
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Project" });
  return {
    url,
    lead,
    projectUuid: projectUuid as string,

    /** `preset` is "developer", "pm" or "admin". */
    async agent(preset = "developer", name = `${preset} agent`) {
      const { uuid } = await lead.api.createAgent({ name, roles: [preset] });
      const { key } = await lead.api.createApiKey({ agentUuid: uuid });
      return { ...agentClient(sendTo(url), { uuid, name, key }), url };
    },

    /** An open task with one criterion. Resolves to its uuid. */
    async task(title: string): Promise<string> {
      const tasks = [{ title, acceptanceCriteriaItems: [{ description: "It works" }] }];
      return (await lead.api.createTasks({ projectUuid, tasks })).tasks[0].uuid;
    },
  };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;
