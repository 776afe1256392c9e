import { expect, test } from "vitest";
import { backlogOf, item, planFor } from "../support/backlogs.ts";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { onPostgres } from "../support/server-process.ts";
import { createWorld, taskInput } from "../support/world.ts";
import { started } from "./helpers.ts";

test("metrics go to the token's bearer alone, and no label holds what a caller chose", async () => {
  const { url } = await started({ env: { ...(await onPostgres()), CHORUS_METRICS_TOKEN: "scrape me" } });
  const send = sendTo(url);
  const { api, cookie } = await signIn(url);
  const { uuid: projectUuid } = await api.createProject({ name: "Project" });
  await api.createTasks({ projectUuid, tasks: [taskInput("One"), taskInput("Two")] });
  const { uuid: importUuid } = await api.startImport({ projectUuid, kind: "csv", importCount: 0 });
  const { tasks } = await planFor({ api }, projectUuid, backlogOf([item("1", "Not there yet")]));
  await api.addToImport({ importUuid, tasks: tasks.map(({ comments: _, ...task }) => task) });
  const { uuid } = await api.createAgent({ name: "Builder", roles: ["developer"] });
  const agent = agentClient(send, { uuid, name: "Builder", key: (await api.createApiKey({ agentUuid: uuid })).key });
  await agent.call("chorus_claim_next_task", { projectUuid });
  await expect(agent.call("made_up")).rejects.toThrow("Tool not found");
  await send("/api/made_up", { headers: { cookie } });
  const stream = await send("/api/events", { headers: { cookie } });

  const scrape = (token: string) => send("/metrics", { headers: { authorization: `Bearer ${token}` } });
  for (const wrong of ["", "scrape", agent.key]) expect((await scrape(wrong)).status).toBe(401);
  const text = await (await scrape("scrape me")).text();
  await stream.body.cancel();

  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'chorus_tool_call_duration_seconds_count{tool="chorus_claim_next_task",outcome="ok"} 1',
      'chorus_http_request_duration_seconds_count{method="POST",route="/api/projects/:projectUuid/tasks",status="200"} 1',
      'chorus_unfinished_tasks{state="open"} 1',
      'chorus_unfinished_tasks{state="in_progress"} 1',
      "chorus_open_streams 1",
      "chorus_database_up 1",
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );
  expect(text).not.toMatch(new RegExp(`made_up|${projectUuid}`));
});

test("without a token there are no metrics, and the answer says how to get them", async () => {
  const response = await (await createWorld()).send("/metrics");
  expect(response.status).toBe(404);
  expect(await response.text()).toContain("CHORUS_METRICS_TOKEN");
});
