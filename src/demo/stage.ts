import { ScriptedAgent } from "./actor.ts";
import { build, review } from "./builders.ts";
import { plan } from "./planner.ts";
import { IDEA, PROJECT } from "./sample.ts";

type Send = (method: string, path: string, body: object) => Promise<{ uuid: string; key: string }>;

/** Signs in as the visitor, to do what only a person can: make agents and keys, and set the policy. */
async function signIn(url: string, login: { email: string; password: string }): Promise<Send> {
  async function request(method: string, path: string, body: object, cookie = ""): Promise<Response> {
    const response = await fetch(`${url}/api${path}`, { method, headers: { cookie }, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`The demo could not ${method} ${path}: ${await response.text()}`);
    return response;
  }
  const cookie = (await request("POST", "/auth/default-login", login)).headers.getSetCookie()[0]?.split(";")[0];
  return async (method, path, body) =>
    ((await (await request(method, path, body, cookie)).json()) as { data: Awaited<ReturnType<Send>> }).data;
}

/** Sets up the sample project on a running server, and plays its agents until `signal` stops them. */
export async function playDemo(
  url: string,
  login: { email: string; password: string },
  signal: AbortSignal,
): Promise<void> {
  const send = await signIn(url, login);
  const { uuid: projectUuid } = await send("POST", "/projects", PROJECT);
  await send("PATCH", `/projects/${projectUuid}`, { policy: { approver: "human", verifier: "human" } });
  const { uuid: ideaUuid } = await send("POST", `/projects/${projectUuid}/ideas`, IDEA);

  async function cast(role: string, preset: string, permissions: string[] = []): Promise<ScriptedAgent> {
    const name = `${role} (scripted)`;
    const { uuid: agentUuid } = await send("POST", "/agents", { name, roles: [preset], permissions });
    return new ScriptedAgent(name, { url, key: (await send("POST", "/api-keys", { agentUuid })).key, signal });
  }
  const planner = await cast("Planner", "pm_agent");
  const builders = [await cast("Builder A", "developer_agent"), await cast("Builder B", "developer_agent")];
  const reviewer = await cast("Reviewer", "developer_agent", ["task:admin"]);

  await Promise.all([
    plan(planner, projectUuid, ideaUuid),
    ...builders.map((builder) => build(builder, projectUuid)),
    review(reviewer, projectUuid),
  ]);
}
