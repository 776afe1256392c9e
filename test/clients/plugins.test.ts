import { join } from "node:path";
import { describe, expect } from "vitest";
import { startChorus } from "../support/server-process.ts";
import { DRIVERS } from "./support/drivers.ts";
import { claimAndFinish, jsonIn } from "./support/model.ts";
import { configureOpenCode, offlineCodex } from "./support/offline.ts";
import { test } from "./support/stage.ts";
import { createTeam } from "./support/team.ts";

/** Each caller waits until `count` have come, and `then` has run. */
function meeting(count, then) {
  let open: (value?: unknown) => void;
  const all = new Promise((resolve) => {
    open = resolve;
  }).then(then);
  let waiting = 0;
  return () => {
    if (++waiting === count) open();
    return all;
  };
}

describe.each(DRIVERS)("$title", (driver) => {
  test("starts checked in, has the skills, claims and finishes, and is reminded", async ({ team, model, machine }) => {
    const agent = await team.agent();
    const taskUuid = await team.task("Alone");
    driver.offline(machine, model);
    await machine.install(driver.client, agent);
    model.script("ALONE", [driver.loadSkill(machine, "develop"), ...claimAndFinish(team.projectUuid)]);

    await driver.run(machine, "ALONE");

    expect(await team.lead.api.getTask({ taskUuid })).toMatchObject({
      status: "to_verify",
      assignee: { uuid: agent.uuid },
    });
    const [first, withSkill, , last] = model.requestsOf("ALONE").map(({ text }) => text);
    expect(first).toContain(`"uuid":"${agent.uuid}"`);
    expect(first).toContain("Spec mode: spec-lite");
    // The client's own list of skills, beside our quick reference.
    expect(first.replace(/# Chorus\n.*?Spec mode/s, "")).toContain(driver.developSkill);
    expect(first).not.toContain("lease_lost`");
    expect(withSkill).toContain("lease_lost`");
    expect(last).toContain(`task ${taskUuid} is submitted. Have chorus-task-reviewer review it`);
    expect(JSON.stringify(model.requests)).not.toContain(agent.key);
  });

  test("two parallel subagents are two sessions, which then close and are reused", async ({ team, model, machine }) => {
    const agent = await team.agent();
    const taskUuids = [await team.task("Left"), await team.task("Right")];
    const sessions = async () => (await agent.call("chorus_list_sessions")).sessions;
    const attempts = () =>
      Promise.all(taskUuids.map(async (taskUuid) => (await team.lead.api.getTask({ taskUuid })).attempt));
    driver.offline(machine, model);
    await machine.install(driver.client, agent);

    const atWork = { sessions: [], attempts: [] };
    const bothHaveClaimed = meeting(2, async () => {
      atWork.sessions = await sessions();
      atWork.attempts = await attempts();
    });
    const leaseEnds = async () => (await attempts()).map(({ leaseEndsAt }) => leaseEndsAt);
    const bothAreRenewed = meeting(2, async () => {
      for (const [index, { leaseEndsAt }] of atWork.attempts.entries()) {
        await expect.poll(async () => (await leaseEnds())[index] > leaseEndsAt).toBe(true);
      }
    });
    const [claim, finish] = claimAndFinish(team.projectUuid, bothAreRenewed);
    // A tool that is not Chorus's, so that only the plugin can have renewed the lease.
    const work = () => bothHaveClaimed().then(() => driver.shell("echo working"));
    model.script("LEAD", driver.subagents(["WORKER left", "WORKER right"]));
    model.script("WORKER", [claim, work, finish]);

    await driver.run(machine, "LEAD");

    expect(model.failures).toEqual([]);
    const uuids = atWork.sessions.map(({ uuid }) => uuid).sort();
    expect(atWork.sessions.map(({ name, status }) => `${name} ${status}`).sort()).toEqual([
      "worker-1 active",
      "worker-2 active",
    ]);
    expect(atWork.attempts.map(({ sessionUuid }) => sessionUuid).sort()).toEqual(uuids);
    expect(await sessions()).toMatchObject([{ status: "closed" }, { status: "closed" }]);
    const told = model.requestsOf("WORKER").map(({ text }) => text);
    for (const taskUuid of taskUuids) {
      expect((await team.lead.api.getTask({ taskUuid })).status).toBe("to_verify");
      expect(told.join()).toContain(`task ${taskUuid} is submitted. Stop here`);
    }
    expect(model.requestsOf("LEAD").at(-1).text).not.toContain("Your Chorus session:");

    model.script("AGAIN", driver.subagents(["LATER"]));
    model.script("LATER", []);
    await driver.run(machine, "AGAIN");
    const { uuid } = atWork.sessions.find(({ name }) => name === "worker-1");
    expect(model.requestsOf("LATER")[0].text).toContain(`Your Chorus session: ${uuid}`);
    expect(await sessions()).toMatchObject([{ status: "closed" }, { status: "closed" }]);
  });

  test("a reviewer with no key of its own posts a pass that does not count, and can change nothing", async ({
    team,
    model,
    machine,
  }) => {
    const agent = await team.agent("admin");
    const taskUuid = await team.task("Reviewed");
    driver.offline(machine, model);
    // OpenCode gives such an entry an empty set of permissions.
    if (driver.client === "opencode")
      configureOpenCode(machine, { agent: { "chorus-task-reviewer": { model: "mock/m" } } });
    await machine.install(driver.client, agent);
    const content = "VERDICT: PASS";
    model.script("LEAD", [...claimAndFinish(team.projectUuid), ...driver.subagents(["JUDGE"], "chorus-task-reviewer")]);
    model.script("JUDGE", [
      { tool: "chorus_add_comment", args: { targetType: "task", targetUuid: taskUuid, content } },
      { tool: "chorus_admin_close_task", args: { taskUuid }, insist: true },
      { ...driver.shell("touch changed"), insist: true },
      driver.readFile(join(machine.cwd, ".git/HEAD")),
    ]);

    await driver.run(machine, "LEAD");

    const { comments } = await agent.call("chorus_get_comments", { targetType: "task", targetUuid: taskUuid });
    expect(comments).toContainEqual(expect.objectContaining({ content }));
    await expect(agent.call("chorus_admin_verify_task", { taskUuid })).rejects.toThrow(/verdict_required/);
    expect((await team.lead.api.getTask({ taskUuid })).status).toBe("to_verify");
    expect(await machine.run("git", ["status", "--porcelain"])).toBe("");
    expect(model.requestsOf("JUDGE").at(-1).results.at(-1)).toContain("refs/heads/main");
    expect((await agent.call("chorus_list_sessions")).sessions).toEqual([]);
  });

  test("after one paste the reviewer verifies with a key that its caller lacks", async ({ team, model, machine }) => {
    const { reviewer, paste } = await team.pair("Builder", "admin");
    const taskUuid = await team.task("Reviewed");
    driver.offline(machine, model);
    await machine.install(driver.client, paste);
    const pass = (notes) => ({ tool: "chorus_review_task", args: { taskUuid, verdict: "pass", notes } });
    const server = driver.reviewerServer;
    model.script("LEAD", [
      ...claimAndFinish(team.projectUuid),
      { ...pass("By the worker."), server, insist: true },
      ...driver.subagents(["JUDGE"], "chorus-task-reviewer"),
    ]);
    model.script("JUDGE", [
      { tool: "chorus_get_task_context", args: { taskUuid }, server },
      { ...pass("By the reviewer."), server },
    ]);

    await driver.run(machine, "LEAD");

    expect(await team.lead.api.getTask({ taskUuid })).toMatchObject({ status: "done", selfVerified: false });
    expect(await team.verdictsOn(taskUuid)).toMatchObject([
      { content: expect.stringContaining("By the reviewer."), author: { uuid: reviewer.uuid } },
    ]);
    expect(model.requestsOf("JUDGE")[0].text).toContain("VERDICT:");
    expect(model.requestsOf("JUDGE")[1].results[0]).toContain("It works");
    expect(JSON.stringify(model.requests)).not.toContain(reviewer.key);
  });

  test("CHORUS_URL and CHORUS_API_KEY win over what is saved", async ({ team, model, machine }) => {
    const [saved, given] = [await team.agent(), await team.agent("developer", "Given")];
    driver.offline(machine, model);
    await machine.install(driver.client, saved);
    model.script("WHO", [{ tool: "chorus_checkin" }]);

    await driver.run(machine, "WHO", { CHORUS_URL: given.url, CHORUS_API_KEY: given.key });

    const [first, last] = model.requestsOf("WHO");
    expect(first.text).toContain(`"uuid":"${given.uuid}"`);
    expect(jsonIn(last.results[0]).agent.uuid).toBe(given.uuid);
    expect(last.text).not.toContain(saved.uuid);
  });
});

test("with Chorus down, every client still works, subagents included", async ({ model, machine }) => {
  const server = await startChorus();
  const agent = await (await createTeam(server)).agent();
  const drivers = DRIVERS.filter(({ title }) => !title.includes("code mode"));
  for (const driver of drivers) driver.offline(machine, model);
  await machine.install(drivers.map(({ client }) => client).join(), agent);
  await server.stop();

  for (const driver of drivers) {
    const [lead, worker] = [`LEAD-${driver.client}`, `WORKER-${driver.client}`];
    model.script(lead, driver.subagents([worker]));
    model.script(worker, [driver.shell("echo still working")]);

    expect(await driver.run(machine, lead)).toContain("Done.");

    expect(model.requestsOf(lead)[0].text).toContain(`The check-in failed: Cannot reach Chorus at ${agent.url}`);
    expect(model.requestsOf(worker).at(-1).results[0]).toContain("still working");
  }
});

test("Codex lets the daemon's address and key replace those of the installed entry", async ({
  team,
  model,
  machine,
}) => {
  const [saved, given] = [await team.agent(), await team.agent("developer", "Given")];
  offlineCodex(machine, model);
  await machine.install("codex", saved);
  model.script("WHO", [{ tool: "chorus_checkin" }]);
  const url = given.url.replace("127.0.0.1", "localhost");
  const entry = [`url="${url}/api/mcp"`, 'bearer_token_env_var="CHORUS_API_KEY"', "required=true"];

  await machine.run("codex", ["exec", ...entry.flatMap((line) => ["-c", `mcp_servers.chorus.${line}`]), "WHO"], {
    env: { CHORUS_URL: given.url, CHORUS_API_KEY: given.key },
  });

  expect(jsonIn(model.requestsOf("WHO")[1].results[0]).agent.uuid).toBe(given.uuid);
});

test("until its hooks are trusted, Codex works but offers nobody the reviewers' key", async ({
  team,
  model,
  machine,
}) => {
  const [agent, reviewer] = [await team.agent("admin"), await team.agent("admin", "Reviewer")];
  offlineCodex(machine, model);
  await machine.install("codex", agent, { CHORUS_REVIEWER_API_KEY: reviewer.key });
  model.script("WHO", [{ tool: "chorus_checkin" }]);

  await machine.run("codex", ["exec", "WHO"]);

  const { results, tools } = model.requestsOf("WHO").at(-1);
  expect(jsonIn(results[0]).agent.uuid).toBe(agent.uuid);
  expect(tools.filter((tool) => tool.includes("reviewer"))).toEqual([]);
});
