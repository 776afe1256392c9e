import { Validator } from "@seriousme/openapi-schema-validator";
import { expect } from "vitest";
import { createApp } from "../../src/server/app.ts";
import { sharedDatabase, silentLog } from "../support/database.ts";
import { taskInput, test } from "../support/world.ts";

test("a success is data in an envelope, and a list has its paging in meta", async ({ world }) => {
  const get = async (path: string) => (await world.send(path, { headers: { cookie: world.lead.cookie } })).json();
  const pm = await world.agent("pm");
  const [first, second] = [await world.approvedProposal(pm), await world.approvedProposal(pm)];
  await world.task();

  expect(await get(`/api/projects/${world.projectUuid}`)).toEqual({
    success: true,
    data: expect.objectContaining({ name: "Project" }),
  });
  const [a, b] = [first.proposalUuid, second.proposalUuid];
  for (const filter of [`${a},${b}`, `${a}&proposalUuids=${b}`, JSON.stringify([a, b])]) {
    expect(await get(`/api/projects/${world.projectUuid}/tasks?pageSize=1&proposalUuids=${filter}`)).toEqual({
      success: true,
      data: [
        expect.objectContaining({ uuid: second.taskUuids[0], createdAt: expect.stringMatching(/^\d{4}-.*T.*Z$/) }),
      ],
      meta: { page: 1, pageSize: 1, total: 2 },
    });
  }
});

test("a failure has a status, a code and a message", async ({ world }) => {
  const [pm, rival, developer] = [await world.agent("pm"), await world.agent("pm"), await world.agent()];
  const [held, free] = [await world.elaboratedIdea(pm), await world.idea()];
  const ideas = `/api/projects/${world.projectUuid}/ideas`;
  const failures = [
    [400, "BAD_REQUEST", pm, ideas, "{"],
    [400, "BAD_REQUEST", pm, ideas, "[]"],
    [400, "NOT_CLAIMED", pm, `/api/ideas/${free}/release`],
    [401, "UNAUTHORIZED", { key: "cho_unknown" }, ideas],
    [403, "PERMISSION_DENIED", developer, ideas],
    [403, "FORBIDDEN", rival, `/api/ideas/${held}/release`],
    [404, "NOT_FOUND", pm, "/api/ideas/nothing/claim"],
    [404, "NOT_FOUND", pm, "/api/nothing"],
    [409, "ALREADY_CLAIMED", rival, `/api/ideas/${held}/claim`],
    [409, "CONFLICT", pm, `/api/ideas/${held}/elaboration/skip`, '{"reason": "Again"}'],
    [413, "PAYLOAD_TOO_LARGE", pm, ideas, " ".repeat(4 * 1024 * 1024 + 1)],
    [422, "VALIDATION_ERROR", pm, ideas, "{}"],
  ];
  for (const [status, code, { key }, path, body] of failures) {
    const response = await world.send(path, { method: "POST", headers: { authorization: `Bearer ${key}` }, body });
    expect([response.status, await response.json()], code).toMatchObject([
      status,
      { success: false, error: { code, message: expect.any(String) } },
    ]);
  }
  await expect(pm.api.createIdea({ projectUuid: world.projectUuid })).rejects.toMatchObject({
    details: { issues: [{ field: "title" }] },
  });
});

test("a body saved with a byte order mark is read, and the path outranks it", async ({ world }) => {
  const { uuid: other } = await world.lead.api.createProject({ name: "Other" });
  const body = `\uFEFF${JSON.stringify({ projectUuid: other, tasks: [taskInput("Task")] })}\r\n`;
  await world.send(`/api/projects/${world.projectUuid}/tasks`, {
    method: "POST",
    headers: { cookie: world.lead.cookie },
    body,
  });
  expect((await world.lead.api.listTasks({ projectUuid: world.projectUuid })).total).toBe(1);
});

test("the OpenAPI document is valid, and describes every route and no other", async ({ world }) => {
  const document = await (await world.send("/api/openapi.json")).json();
  expect(await new Validator().validate(document)).toEqual({ valid: true });

  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, parameters = [] }]) => {
      const inPath = parameters.filter((parameter) => parameter.in === "path").map(({ name }) => `{${name}}`);
      expect(inPath.sort(), path).toEqual((path.match(/{\w+}/g) ?? []).sort());
      return { operationId, route: `${method.toUpperCase()} ${path.replace(/{(\w+)}/g, ":$1")}` };
    }),
  );
  const app = createApp({ database: await sharedDatabase(), log: silentLog, publicUrl: undefined, webRoot: undefined });
  const served = app.routes.filter(({ method }) => method !== "ALL" && method !== "OPTIONS");
  expect(described.map(({ route }) => route).sort()).toEqual(
    served.map(({ method, path }) => `${method} ${path}`).sort(),
  );
  expect(new Set(described.map(({ operationId }) => operationId)).size).toBe(described.length);
});
