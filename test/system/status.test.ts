import measure from "fast-string-truncated-width";
import { expect } from "vitest";
import { daemonOf } from "../support/delivery.ts";
import { taskInput, test } from "../support/world.ts";
import { createHome, served } from "./commands.ts";

const HOSTILE = "\u001b]0;owned\u0007\u001b[2J\u009b31m\u202e\r\nFake line";
const WIDE = "把订单导出为表格".repeat(12);

test("status prints the report to fit the terminal, with titles as plain text, and leaves it unread", async ({
  world,
}) => {
  const agent = await world.agent("admin", { name: `Builder${HOSTILE}` });
  const home = createHome({ CHORUS_URL: (await served(world)).url, CHORUS_API_KEY: agent.key, COLUMNS: "60" });
  expect((await home.chorus(["status"])).stdout).toMatch(/^Nothing has happened since \d{4}-/);

  const taskDrafts = [WIDE, `Merged${HOSTILE}`, `Asks${HOSTILE}`].map((title) => taskInput(title));
  const { ideaUuid } = await world.approvedProposal(agent, { taskDrafts });
  const daemon = await daemonOf(agent);
  await world.lead.api.startDevelopment({ ideaUuid });
  await daemon.drain({
    async build({ job, report, submit, call }) {
      await report({ usage: { inputTokens: 100, costUsd: 1.25 } });
      await (job.title.startsWith("Asks")
        ? call("ask", { taskUuid: job.taskUuid, question: WIDE + HOSTILE })
        : submit());
    },
  });

  const [text, json, recent, ...refused] = await Promise.all(
    [[], ["--json"], ["--since", "0m"], ["--since", "2020-02-30"], ["--since", "2999-01-01"]].map((flags) =>
      home.chorus(["status", ...flags]),
    ),
  );
  expect(text).toMatchObject({ code: 0, stderr: "" });
  for (const words of [
    /^Merged: 2 tasks$/m,
    /^ {2}PROJ-1: Idea +2 tasks, 1 left$/m,
    /^ {4}\w{7} PROJ-3: Merged/m,
    /^ {2}PROJ-4: Asks/m,
    /^Stuck: 1$/m,
    /^Cost: \$3\.75 in 5 jobs$/m,
  ])
    expect(text.stdout).toMatch(words);
  expect(text.stdout).toMatch(/^ {2}Builder.{5} [Br.]{45}$/m);
  expect(text.stdout.split("\n").filter((line) => measure(line).width > 60 || line.startsWith("Fake"))).toEqual([]);
  expect((text.stdout + json.stdout).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);

  const unread = await world.lead.api.getMorningReport();
  expect(unread.merged.tasks).toBe(2);
  expect(JSON.parse(json.stdout)).toEqual({ ...unread, until: expect.any(String) });
  expect(recent.stdout).not.toMatch(/Merged:|Cost:/);
  expect(refused).toMatchObject([
    { code: 2, stderr: expect.stringContaining("such as 90m") },
    { code: 2, stderr: expect.stringContaining("in the future") },
  ]);
});
