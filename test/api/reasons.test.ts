import { expect } from "vitest";
import { z } from "zod";
import { ACCOUNT_ROUTES } from "../../src/server/auth/account-routes.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";
import { taskInput, test } from "../support/world.ts";

const NO_SUCH_UUID = "11111111-1111-4111-8111-111111111111";

function refusalOf(call: Promise<unknown>) {
  return call.then(
    () => expect.fail("The call went through."),
    (error) => error,
  );
}

test("a refusal has a reason with its parameters, beside the code and the message", async ({ world }) => {
  const { api } = world.lead;
  const { tasks } = await api.createTasks({
    projectUuid: world.projectUuid,
    tasks: [taskInput("Ship"), taskInput("Test")],
  });
  const [ship, check] = tasks.map(({ uuid }) => uuid);

  expect(await refusalOf(api.verifyTask({ taskUuid: ship }))).toMatchObject({
    code: "CONFLICT",
    message: expect.stringContaining("it is open, not to_verify"),
    reason: { id: "task_status", title: "Ship", taskStatus: "open" },
  });
  await api.addDependency({ taskUuid: ship, dependsOnUuid: check });
  expect((await refusalOf(api.addDependency({ taskUuid: check, dependsOnUuid: ship }))).reason).toEqual({
    id: "dependency_cycle",
    title: "Ship",
  });
  expect((await refusalOf(api.getTask({ taskUuid: NO_SUCH_UUID }))).reason).toEqual({
    id: "not_found",
    entity: "Task",
  });

  const { uuid: ideaUuid } = await api.createIdea({ projectUuid: world.projectUuid, title: "Refunds" });
  expect((await refusalOf(api.editIdea({ ideaUuid, parentUuid: ideaUuid }))).reason).toEqual({
    id: "parent_cycle",
    field: "parentUuid",
  });
  const forPrograms = await refusalOf(api.editIdea({ ideaUuid }));
  expect([forPrograms.code, forPrograms.reason]).toEqual(["VALIDATION_ERROR", undefined]);
});

test("each invalid field has its path, and its rule and limit as data", async ({ world }) => {
  const { projectUuid, lead } = world;
  async function issuesOf(call: Promise<unknown>) {
    const { reason, details } = await refusalOf(call);
    expect(reason).toEqual({ id: "invalid_fields" });
    return Object.fromEntries(details.issues.map((issue) => [issue.field, issue.reason]));
  }

  const policy = { leaseSeconds: 1, maxReviewRounds: 1.5, verifier: "nobody" };
  expect(await issuesOf(lead.api.updateProject({ projectUuid, name: " ", policy }))).toEqual({
    name: { id: "required" },
    "policy.leaseSeconds": { id: "too_small", limit: 5 },
    "policy.maxReviewRounds": { id: "not_a_whole_number" },
    "policy.verifier": { id: "not_a_choice" },
  });
  const tasks = [
    { ...taskInput("x".repeat(501)), storyPoints: "many" },
    { storyPoints: 2_000_000, acceptanceCriteriaItems: [{ description: "Nice to have", required: false }] },
  ];
  expect(await issuesOf(lead.api.createTasks({ projectUuid, tasks }))).toEqual({
    "tasks[0].title": { id: "too_long", limit: 500 },
    "tasks[0].storyPoints": { id: "not_a_number" },
    "tasks[1].title": { id: "required" },
    "tasks[1].storyPoints": { id: "too_big", limit: 1_000_000 },
    "tasks[1].acceptanceCriteriaItems": { id: "no_required_criterion" },
  });
  expect(await issuesOf(lead.api.createWebhook({ url: "example.test", format: "ntfy", events: [] }))).toEqual({
    url: { id: "not_a_web_address" },
    events: { id: "too_few", limit: 1 },
  });
});

test("a warning for people has a reason, in a retry too, and MCP gets only the messages", async ({ world }) => {
  const { projectUuid, lead } = world;
  const { tasks } = await lead.api.createTasks({ projectUuid, tasks: [taskInput("Ship")] });
  const comment = { targetType: "task", targetUuid: tasks[0].uuid, content: "VERDICT: PASS", colour: "red" };

  for (const _ of ["first", "retry"]) {
    expect(await lead.api.addComment({ ...comment, requestId: "once" })).toMatchObject({
      warnings: [expect.stringContaining("colour"), expect.stringContaining("decides nothing")],
      warningReasons: [{ id: "verdict_decides_nothing" }],
    });
  }
  const reply = await (await world.agent("admin")).call("chorus_add_comment", comment);
  expect([reply.warnings.length, reply.warningReasons]).toEqual([2, undefined]);
});

test("every refinement of an input says what people are told, or that they cannot meet it", () => {
  const refinements: { route: string; params?: object }[] = [];
  for (const [, { route, input }] of [...CATALOGUE, ...ACCOUNT_ROUTES]) {
    z.toJSONSchema(input, {
      io: "input",
      unrepresentable: "any",
      override({ zodSchema }) {
        const checks = (zodSchema._zod.def.checks ?? []).map((check) => check._zod.def as z.core.$ZodCustomDef);
        for (const { check, params } of checks) if (check === "custom") refinements.push({ route, params });
      },
    });
  }
  expect(refinements.length).toBeGreaterThan(100);
  expect(refinements.filter(({ params }) => !params || !("reason" in params))).toEqual([]);
});
