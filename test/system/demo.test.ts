import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { signIn } from "../support/clients.ts";
import { startChorus } from "../support/server-process.ts";

test("the demo waits for each of the visitor's decisions, reaches Done, and leaves nothing behind", async () => {
  const demo = await startChorus({ args: ["demo", "--beat", "0"], env: { DATABASE_URL: "not a database" } });
  onTestFinished(async () => void (await demo.stop()));
  await demo.printed(/Open {2,}http:\/\/127.0.0.1:\d+/);
  const [, password] = await demo.printed(/Sign in +\S+ \/ (\S{16,})/);
  await expect(signIn(demo.url, { password: "chorus" })).rejects.toMatchObject({ status: 401 });
  const { api } = await signIn(demo.url, { password });

  async function nextInInbox() {
    await expect.poll(async () => (await api.getInbox()).total).toBeGreaterThan(0);
    return (await api.getInbox()).rows[0];
  }

  const { entityUuid: ideaUuid, projectUuid } = await nextInInbox();
  const answers = [
    { questionId: "scope", selectedOptionId: "account" },
    { questionId: "outage", customText: "Fall back to memory" },
  ];
  await api.answerElaboration({ ideaUuid, answers });
  await api.resolveElaboration({ ideaUuid });

  const { entityUuid: proposalUuid } = await nextInInbox();
  await api.rejectProposal({ proposalUuid, reviewNote: "Mention the dashboard" });
  await nextInInbox();
  const { documentDrafts } = await api.getProposal({ proposalUuid, section: "documents" });
  expect(documentDrafts[0].content).toMatch(/Each account[\s\S]*Fall back to memory/);
  expect(documentDrafts[1].content).toContain("Mention the dashboard");
  const { materializedTasks } = await api.approveProposal({ proposalUuid });

  const histories = [];
  for (const { taskUuid, title } of materializedTasks) {
    await demo.printed(new RegExp(`passed "${title}"`));
    await api.verifyTask({ taskUuid });
    histories.push(await api.getTaskHistory({ taskUuid }));
  }
  expect(histories.map(({ rounds }) => rounds.map((round) => round.outcome))).toEqual([
    ["verified"],
    ["reopened", "verified"],
    ["verified"],
    ["verified"],
  ]);
  expect(histories[2].attempts.map((attempt) => attempt.outcome)).toEqual(["handed_over", "submitted"]);

  await demo.printed(/The idea is done/);
  expect((await api.listIdeas({ projectUuid })).rows).toMatchObject([{ derivedStatus: "done", reportCount: 1 }]);
  expect((await api.listAgents()).rows.filter(({ name }) => !name.endsWith("(scripted)"))).toEqual([]);
  const { agents } = await api.getIdeaUsage({ ideaUuid });
  expect(agents.filter(({ usage }) => usage.outputTokens > 0)).toHaveLength(4);
  expect((await api.listDesks({ projectUuid })).desks.filter((desk) => desk.conversationUuid)).toHaveLength(4);
  expect((await api.getInbox()).total).toBe(0);

  expect(await demo.stop()).toEqual({ code: 0, signal: null });
  expect(existsSync(demo.dataDir)).toBe(false);
});
