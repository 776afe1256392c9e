import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { DEFAULT_REPLY_BYTES } from "../../src/contract/replies.ts";
import { ENDED_WELL, startDaemon, talkTo } from "./support/daemon.ts";
import { DRIVERS } from "./support/drivers.ts";
import { claimAndFinish, jsonIn, type Step } from "./support/model.ts";
import { type Team, test } from "./support/stage.ts";

// With nobody there, Codex runs the tools that are marked destructive, and shows its model the whole of a reply.
// For the installed entries, plugins.test.ts and replies.test.ts hold the same.

/** Reads a document that is too long for one reply, and then overwrites its title. */
async function readAndRename(team: Team) {
  const content = Array.from({ length: 4000 }, (_, line) => `Line ${line} says "yes".`).join("\n");
  const document = { projectUuid: team.projectUuid, type: "prd", title: "Long", content };
  const { uuid: documentUuid } = await team.lead.api.createDocument(document);
  const steps: Step[] = [
    { tool: "chorus_get_document", args: { documentUuid } },
    { tool: "chorus_pm_update_document", args: { documentUuid, title: "Renamed" } },
  ];
  return {
    documentUuid,
    steps,
    title: async () => (await team.lead.api.getDocument({ documentUuid })).title,
    expectWhole(result: string) {
      expect(result.length).toBeGreaterThan(0.75 * DEFAULT_REPLY_BYTES);
      expect(content.startsWith(jsonIn(result).content)).toBe(true);
    },
  };
}

const CODEX = DRIVERS.filter(({ client }) => client === "codex");

describe.each(CODEX)("$title", (driver) => {
  test("the daemon's settings replace those that would ask or cut", async ({ team, model, machine }) => {
    const { documentUuid, steps, title, expectWhole } = await readAndRename(team);
    driver.offline(machine, model);
    const entry = `[mcp_servers.chorus]\nurl = "${team.url}/api/mcp"\ndefault_tools_approval_mode = "prompt"\n`;
    appendFileSync(join(machine.home, ".codex/config.toml"), entry);
    const { agent } = await startDaemon(team, machine, "codex");
    const talk = await talkTo(team, agent);
    const taskUuid = await team.task("Build it");
    const [{ uuid }] = (await team.lead.api.getTask({ taskUuid })).acceptanceCriteriaItems;
    const criteria = [{ uuid, devStatus: "passed", devEvidence: "It does." }];
    // In code mode a model may print the whole result, in which the reply is escaped once more.
    const printAll = `text(await tools.mcp__chorus__chorus_get_document({ documentUuid: "${documentUuid}" }))`;
    const isCodeMode = driver.title.includes("code mode");
    model.script("READ", [...steps, ...(isCodeMode ? [{ tool: "exec", args: printAll }] : [])]);
    model.script("It is claimed for you", [
      { tool: "chorus_finish_task", args: { taskUuid, report: "Built.", criteria } },
    ]);
    model.script("People rely on your pass", [
      { tool: "chorus_review_task", args: { taskUuid, verdict: "pass", notes: "It does." } },
    ]);

    await talk.instruct("READ");
    await team.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });

    expect(await talk.ended(1)).toMatchObject(ENDED_WELL);
    const { results } = model.requestsOf("READ").at(-1);
    expectWhole(results[0]);
    if (isCodeMode) expectWhole(jsonIn(results[2]).content[0].text);
    expect(await title()).toBe("Renamed");
    await expect.poll(() => team.verdictsOn(taskUuid)).toHaveLength(1);
  });
});

test("Codex goes by the marks where its entry approves nothing, and the installer says so", async ({
  team,
  model,
  machine,
}) => {
  const [driver] = CODEX;
  const taskUuid = await team.task("Build it");
  driver.offline(machine, model);
  const entry = '[mcp_servers.chorus]\ndefault_tools_approval_mode = "auto"\n';
  appendFileSync(join(machine.home, ".codex/config.toml"), entry);
  expect(await machine.install("codex", await team.agent())).toContain("Codex asks before it calls a tool of chorus");
  model.script("BUILD", claimAndFinish(team.projectUuid));

  await driver.run(machine, "BUILD");

  expect(model.requestsOf("BUILD").at(-1).results[1]).toContain("approval is unavailable");
  expect(await team.lead.api.getTask({ taskUuid })).toMatchObject({ status: "in_progress" });
});
