import { expect } from "vitest";
import { skillsFor } from "../../scripts/skills.ts";
import { onPostgres } from "../support/server-process.ts";
import { test } from "../support/world.ts";
import { started } from "./helpers.ts";

test("the skills and reviewers are served with no sign-in, from the source and from the bundle", async ({ world }) => {
  const { url } = await started({ env: await onPostgres() });
  for (const get of [world.send, (path: string) => fetch(url + path)]) {
    for (const { name, text } of skillsFor("generic").skills) {
      const response = await get(`/skill/${name}/SKILL.md`);
      expect([response.headers.get("content-type"), await response.text()]).toEqual([
        "text/markdown; charset=utf-8",
        text,
      ]);
    }
    for (const path of ["/skill", "/skill/nope/SKILL.md", "/skill/..%2F..%2Fpackage.json"]) {
      const response = await get(path);
      expect([response.status, (await response.json()).error.message]).toEqual([
        404,
        expect.stringContaining("chorus-task-reviewer"),
      ]);
    }
  }
});

test("a lead that follows the skills replaces a dead worker, and takes a failed task to done", async ({ world }) => {
  const lead = await world.agent("admin");
  const { projectUuid } = world;
  const { proposalUuid, ideaUuid, taskUuids } = await world.approvedProposal(lead);
  const [taskUuid] = taskUuids;
  const session = async (name: string) => (await lead.call("chorus_create_session", { name })).uuid;
  const [first, second] = [await session("worker-1"), await session("worker-2")];
  const claim = (sessionUuid: string) =>
    lead.call("chorus_claim_next_task", { projectUuid, proposalUuids: [proposalUuid], sessionUuid });
  const verdict = (content: string) =>
    lead.call("chorus_add_comment", { targetType: "task", targetUuid: taskUuid, content });
  async function finish({ task }, sessionUuid: string) {
    const criteria = task.acceptanceCriteriaItems.map(({ uuid }) => ({
      uuid,
      devStatus: "passed",
      devEvidence: "Ran.",
    }));
    await lead.call("chorus_finish_task", {
      taskUuid,
      attempt: task.attempt.number,
      report: "Built.",
      criteria,
      sessionUuid,
    });
    await lead.call("chorus_close_session", { sessionUuid });
  }

  await claim(first);
  await lead.call("chorus_close_session", { sessionUuid: first });
  const { attempt } = await lead.call("chorus_claim_task", { taskUuid, sessionUuid: second });
  await lead.call("chorus_update_task", { taskUuid, attempt: attempt.number, status: "in_progress" });
  await finish(await lead.call("chorus_get_task_context", { taskUuid }), second);
  await verdict("Round 1. It crashes on an empty list.\n\nVERDICT: FAIL");
  await lead.call("chorus_admin_reopen_task", { taskUuid });

  await lead.call("chorus_reopen_session", { sessionUuid: first });
  const again = await claim(first);
  expect(again.feedback.reason).toContain("empty list");
  await finish(again, first);
  await verdict("Round 2.\n\nVERDICT: PASS");
  await expect(lead.call("chorus_admin_verify_task", { taskUuid })).rejects.toThrow(/verdict_required/);

  const reviewer = await world.agent("admin");
  const pass = { taskUuid, round: 2, verdict: "pass", notes: "An empty list works." };
  expect(await reviewer.call("chorus_review_task", pass)).toMatchObject({
    status: "done",
    ideaCompleted: { uuid: ideaUuid },
  });
});

test("an agent without task:admin takes back its failed task as the review skill says", async ({ world }) => {
  const worker = await world.agent();
  const taskUuid = await world.task();
  await world.submit(worker, taskUuid);
  await worker.call("chorus_add_comment", {
    targetType: "task",
    targetUuid: taskUuid,
    content: "No test.\n\nVERDICT: FAIL",
  });

  await worker.call("chorus_update_task", { taskUuid, status: "in_progress" });
  const { task, feedback } = await worker.call("chorus_get_task_context", { taskUuid });
  expect(task).toMatchObject({ status: "in_progress", attempt: { number: 2 } });
  expect(feedback.reason).toContain("No test.");
});
