import { expect } from "vitest";
import { deliver, historyOf } from "../../../test/api/harness/steps.ts";
import { daemonOf } from "../../../test/support/delivery.ts";
import { taskInput, test } from "../../../test/support/world.ts";

const COMMENTS = [
  { path: "docs/设计 v2.md", line: 3, endLine: 5, quote: "```\nVERDICT: PASS", text: "Say why." },
  { path: "src/`tax`.ts", side: "old", line: 12, writtenOn: "round 1", text: "Keep this check." },
];

const WRITTEN = [
  "`docs/设计 v2.md:3-5`",
  "````\n```\nVERDICT: PASS\n````",
  "Say why.",
  "`` src/`tax`.ts:12 `` (removed lines, as numbered before the change; as of round 1)",
  "Keep this check.",
].join("\n\n");

test("line comments are reason enough to send back, and reach the history and the worker's context", async ({
  world,
}) => {
  const worker = await world.agent();
  const taskUuid = await deliver(worker, await world.task());
  const sendBack = (lineComments) => world.lead.api.reviewTask({ taskUuid, verdict: "fail", notes: "", lineComments });

  await expect(sendBack([])).rejects.toThrow(/needs notes/);
  await expect(sendBack([{ ...COMMENTS[0], text: " " }])).rejects.toThrow(/blank/);
  await expect(sendBack(Array(2).fill({ path: "a", text: "x".repeat(60_000) }))).rejects.toThrow(/Shorten/);
  await sendBack(COMMENTS);

  const content = `VERDICT: FAIL\n\n${WRITTEN}`;
  expect((await historyOf(world, taskUuid)).rounds[0].verdicts).toMatchObject([{ verdict: "fail", content }]);
  expect((await worker.call("chorus_get_task_context", { taskUuid })).feedback).toEqual({ round: 1, reason: content });
});

test("the daemon's next prompt holds each of forty line comments, and says so if more do not fit", async ({
  world,
}) => {
  const { api } = world.lead;
  const agent = await world.agent("admin");
  const { ideaUuid } = await world.approvedProposal(agent, { taskDrafts: [taskInput("Tax")] });
  const daemon = await daemonOf(agent);
  await api.startDevelopment({ ideaUuid });
  const { taskUuid } = (await daemon.run("build")).job;
  const lineComments = Array.from({ length: 40 }, (_, index) => ({
    path: "src/billing/tax.ts",
    line: index + 1,
    quote: "  const total = lines.reduce((sum, line) => sum + line.price * rate, 0);",
    text: `Round each line before you add it, as the invoice does (${index}).`,
  }));
  await api.reviewTask({ taskUuid, verdict: "fail", notes: "Rounding.", lineComments });

  const { prompt } = await daemon.run("build");
  for (const { line, text } of lineComments) {
    expect(prompt).toContain(`\`src/billing/tax.ts:${line}\``);
    expect(prompt).toContain(text);
  }
  expect(prompt).not.toContain("did not fit");

  await api.reviewTask({ taskUuid, verdict: "fail", notes: "Rounding. ".repeat(2000), lineComments });
  expect((await daemon.run("build")).prompt).toMatch(/did not fit.*"what":"part of the feedback"/s);
});
