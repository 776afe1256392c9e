import { rest, signIn } from "../client/rest.ts";
import { type Actor, host } from "./actor.ts";
import { build, review } from "./builders.ts";
import { plan } from "./planner.ts";
import { IDEA, PROJECT } from "./sample.ts";

interface DemoOptions {
  url: string;
  login: { email: string; password: string };
  beatMs: number;
  signal: AbortSignal;
}

/** Sets up the sample project on a running server, and hosts its agents until `signal` stops them. */
export async function playDemo({ url, login, beatMs, signal }: DemoOptions): Promise<void> {
  // Only a person can make agents and keys, and set the policy.
  const visitor = await signIn(url, login);
  const post = (path: string, body: object): Promise<{ uuid: string; key: string }> =>
    rest(visitor, "POST", path, { body });
  const { uuid: projectUuid } = await post("/projects", PROJECT);
  const policy = { approver: "human", verifier: "human" };
  await rest(visitor, "PATCH", `/projects/${projectUuid}`, { body: { policy } });
  const { uuid: ideaUuid } = await post(`/projects/${projectUuid}/ideas`, IDEA);

  async function cast(role: string, preset: string, permissions: string[] = []): Promise<Actor> {
    const name = `${role} (scripted)`;
    const { uuid } = await post("/agents", { name, roles: [preset], permissions });
    const { key } = await post("/api-keys", { agentUuid: uuid });
    return { uuid, name, connection: { url, key }, beatMs };
  }
  const planner = await cast("Planner", "pm_agent");
  const builders = [await cast("Builder A", "developer_agent"), await cast("Builder B", "developer_agent")];
  const reviewer = await cast("Reviewer", "developer_agent", ["task:admin"]);
  await post(`/ideas/${ideaUuid}/assign`, { assigneeType: "agent", assigneeUuid: planner.uuid });

  await Promise.all([
    host(planner, plan({ projectUuid, ideaUuid, builders, reviewer }), signal),
    ...builders.map((builder) => host(builder, build(projectUuid, planner, reviewer), signal)),
    host(reviewer, review(projectUuid), signal),
  ]);
}
