import { describe, expect } from "vitest";
import { backlogOf, importAs, item, planFor } from "../../../test/support/backlogs.ts";
import { engine } from "../../../test/support/database.ts";
import { daemonOf } from "../../../test/support/delivery.ts";
import { createWorld, taskInput, test, type World } from "../../../test/support/world.ts";
import { uuidsOf } from "../../contract/collections.ts";

const keyOf = async ({ lead }: World, taskUuid: string) => (await lead.api.getTask({ taskUuid })).key;
const rename = ({ lead }: World, projectUuid: string, prefix: string) =>
  lead.api.updateProject({ projectUuid, prefix });
const refusedFor = (id: string) => ({ reason: { id, field: "prefix" } });

test("tasks and ideas share their project's numbers, and a deleted one's is not given again", async ({ world }) => {
  const { api } = world.lead;
  const { ideaUuid, taskUuids } = await world.approvedProposal(await world.agent("pm"));
  const { tasks } = await api.createTasks({ projectUuid: "proj", tasks: [taskInput("A"), taskInput("B")] });
  await api.deleteTask({ taskUuid: "PROJ-4" });

  expect([(await api.getIdea({ ideaUuid })).key, await keyOf(world, taskUuids[0])]).toEqual(["PROJ-1", "PROJ-2"]);
  expect(tasks).toMatchObject([{ key: "PROJ-3" }, { key: "PROJ-4" }]);
  expect(await keyOf(world, await world.task())).toBe("PROJ-5");
  await expect(api.getTask({ taskUuid: "PROJ-4" })).rejects.toThrow("Task not found. Nothing has the key PROJ-4;");
});

test("a prefix is one project's, also after that has taken another", async ({ world }) => {
  const { api } = world.lead;
  const shop = await api.createProject({ name: "Anything", prefix: " shop " });
  await rename(world, "SHOP", "Store");

  expect(shop.prefix).toBe("SHOP");
  expect(await api.resolveKey({ key: "shop" })).toMatchObject({ type: "project", uuid: shop.uuid, key: "STORE" });
  for (const prefix of ["SHOP", "STORE"]) {
    await expect(api.createProject({ name: "New", prefix })).rejects.toMatchObject(refusedFor("prefix_taken"));
    await expect(rename(world, "PROJ", prefix)).rejects.toMatchObject(refusedFor("prefix_taken"));
  }
  for (const prefix of ["S", "1SHOP", "SH-OP", "商城", "ABCDEFGHIJK"])
    await expect(rename(world, "PROJ", prefix), prefix).rejects.toThrow("prefix must be 2 to 10 letters");
  expect((await api.createProject({ name: "Shop" })).prefix).toBe("SHOP2");
  expect((await rename(world, "STORE", "SHOP")).prefix).toBe("SHOP");
  expect((await (await createWorld()).lead.api.createProject({ name: "Shop" })).prefix).toBe("SHOP");
});

test("every key that a record has had goes on working, even once its first project is deleted", async ({ world }) => {
  const { api } = world.lead;
  const { ideaUuid, taskUuids } = await world.approvedProposal(await world.agent("pm"));
  await api.createProject({ name: "Shop" });
  await api.createProject({ name: "Till" });
  await api.createIdea({ projectUuid: "TILL", title: "Here first" });

  await rename(world, "PROJ", "FIRST");
  expect(await api.moveIdea({ ideaUuid: "PROJ-1", targetProjectUuid: "SHOP" })).toMatchObject({ key: "SHOP-1" });
  for (const prefix of ["STORE", "SHOP", "STORE"]) await rename(world, "SHOP", prefix);
  await api.moveIdea({ ideaUuid: "SHOP-1", targetProjectUuid: "TILL" });
  for (const projectUuid of ["PROJ", "SHOP"]) await api.deleteProject({ projectUuid });

  for (const key of ["PROJ-1", "first-1", "SHOP-1", "STORE-1", "TILL-2"])
    expect(await api.getIdea({ ideaUuid: key }), key).toMatchObject({ uuid: ideaUuid, key: "TILL-2" });
  for (const key of ["PROJ-2", "first-2", "SHOP-2", "STORE-2", "TILL-3"]) {
    expect(await api.resolveKey({ key }), key).toMatchObject({ type: "task", uuid: taskUuids[0], key: "TILL-3" });
    expect((await api.search({ q: key })).results, key).toMatchObject([{ uuid: taskUuids[0], key: "TILL-3" }]);
  }
  expect((await api.listPrefixes()).prefixes).toContainEqual({ prefix: "FIRST", projectUuid: null });
});

test("a deleted project's prefix goes only to an empty project, which counts on", async ({ world }) => {
  const { api } = world.lead;
  await api.createProject({ name: "Shop" });
  await api.createTasks({ projectUuid: "SHOP", tasks: [taskInput("A"), taskInput("B")] });
  await rename(world, "SHOP", "STORE");
  await api.deleteProject({ projectUuid: "SHOP" });
  await world.task();

  await expect(rename(world, "PROJ", "SHOP")).rejects.toMatchObject(refusedFor("prefix_retired"));
  await api.createProject({ name: "Shop" });
  await api.createProject({ name: "Empty" });
  await rename(world, "EMPTY", "STORE");
  for (const prefix of ["SHOP", "STORE"])
    expect((await api.createIdea({ projectUuid: prefix, title: "Idea" })).key).toBe(`${prefix}-3`);
});

test("a key of the wrong kind is not found, and a dependency on one is skipped by name", async ({ world }) => {
  const { api } = world.lead;
  await world.idea();
  const [first, second] = [await world.task(), await world.task()];
  const comment = (targetType: string) => api.addComment({ targetType, targetUuid: "PROJ-1", content: "Hello" });

  await expect(api.closeTask({ taskUuid: "proj-1" })).rejects.toThrow("Task not found. PROJ-1 is an idea;");
  await expect(comment("task")).rejects.toThrow("Task not found. PROJ-1 is an idea;");
  await expect(comment("document")).rejects.toThrow("Document not found.");
  await expect(api.getIdea({ ideaUuid: "PROJ" })).rejects.toThrow("Idea not found. PROJ is a project;");
  await expect(api.getProject({ projectUuid: "SHPO" })).rejects.toMatchObject({
    status: 404,
    reason: { id: "not_found", entity: "Project" },
  });

  const { warnings } = await api.updateTask({
    taskUuid: "PROJ-3",
    addDependsOn: ["PROJ-1", "proj-2", first, "PROJ-3"],
  });
  expect(warnings).toEqual([
    expect.stringMatching(/PROJ-1\. Task not found/),
    expect.stringMatching(/PROJ-3\..*itself/),
  ]);
  expect((await api.getTask({ taskUuid: second })).dependsOn).toMatchObject([{ uuid: first, key: "PROJ-2" }]);
});

test("looking a key up takes read on what it names", async ({ world }) => {
  await world.idea();
  await world.task();
  const { api } = await world.agent(["idea:read"]);

  expect(await api.resolveKey({ key: "PROJ-1" })).toMatchObject({ type: "idea" });
  await expect(api.resolveKey({ key: "PROJ-2" })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
  expect((await api.search({ q: "PROJ-2" })).results).toEqual([]);
});

test("search puts a key's record before those that mention it, and counts it once", async ({ world }) => {
  const named = await world.task({ description: "This is PROJ-1." });
  const mentions = await world.task({ title: "Follow up on PROJ-1" });

  const { results, counts } = await world.lead.api.search({ q: "proj-1", scope: "project", scopeUuid: "proj" });
  expect([uuidsOf(results), counts.tasks]).toEqual([[named, mentions], 2]);
  await rename(world, "PROJ", "SHOP");
  expect((await world.lead.api.search({ q: "shop" })).results).toMatchObject([{ uuid: world.projectUuid, key: null }]);
});

test("a retry may name a record either way, and gets its first result after the record is gone", async ({ world }) => {
  const { api } = world.lead;
  const [taskUuid] = [await world.task(), await world.task()];
  const comment = (targetUuid: string) =>
    api.addComment({ targetType: "task", targetUuid, content: "Once" }, { "idempotency-key": "comment" });
  const remove = () => api.deleteTask({ taskUuid: "PROJ-1" }, { "idempotency-key": "deletion" });

  const first = await comment("PROJ-1");
  await rename(world, "PROJ", "SHOP");
  for (const name of [taskUuid, "SHOP-1"]) expect(await comment(name)).toEqual(first);
  await expect(comment("PROJ-2")).rejects.toMatchObject({ code: "REQUEST_ID_REUSED" });
  expect([await remove(), await remove()]).toMatchObject([{ uuid: taskUuid }, { uuid: taskUuid }]);
});

test("the filter header and the stream take a prefix", async ({ world }) => {
  const agent = await world.agent();
  const shop = await world.lead.api.createProject({ name: "Shop" });
  const seenWith = async (filter: string) =>
    uuidsOf((await agent.call("chorus_checkin", {}, { "x-chorus-project": filter })).projects);
  const stream = (prefix: string) =>
    world.send(`/api/events?projectUuid=${prefix}`, { headers: { cookie: world.lead.cookie } });

  expect(await seenWith("shop, GONE")).toEqual([shop.uuid]);
  expect(await seenWith(`SHOP,${world.projectUuid}`)).toHaveLength(2);
  await expect(seenWith("SHPO")).rejects.toThrow("Nothing has the prefix SHPO");
  expect((await stream("SHPO")).status).toBe(404);

  const frames = (await stream("shop")).body.pipeThrough(new TextDecoderStream());
  const elsewhere = await world.idea();
  const { uuid } = await world.lead.api.createIdea({ projectUuid: "SHOP", title: "Idea" });
  let read = "";
  for await (const text of frames) {
    read += text;
    if (read.includes(uuid)) break;
  }
  expect(read).not.toContain(elsewhere);
});

test("a job's API key writes to its own task by any of its keys, and to no other", async ({ world }) => {
  const agent = await world.agent();
  const daemon = await daemonOf(agent, {}, { "x-chorus-project": "proj" });
  await world.task();
  await world.task();
  await world.lead.api.assignTask({ taskUuid: "PROJ-1", agentUuid: agent.uuid });
  const build = await daemon.take();
  await rename(world, "PROJ", "SHOP");
  const comment = (targetUuid: string) => build.call("add_comment", { targetType: "task", targetUuid, content: "Hi" });

  for (const key of ["PROJ-1", "shop-1"]) await comment(key);
  await expect(comment("SHOP-2")).rejects.toThrow("This is the key of a build job");
  const { tasks } = await build.call("create_tasks", { projectUuid: "SHOP", tasks: [taskInput("Follow-up")] });
  expect(tasks).toMatchObject([{ key: "SHOP-3" }]);
});

test("the Inbox, the bell and the morning report name a task by the key that it has now", async ({ world }) => {
  const { api } = world.lead;
  await world.submit(await world.agent(), await world.task());
  await rename(world, "PROJ", "SHOP");

  const named = [{ entityKey: "SHOP-1" }];
  expect((await api.getInbox()).rows).toMatchObject(named);
  expect((await api.listNotifications()).notifications.slice(0, 1)).toMatchObject(named);
  expect((await api.getMorningReport()).stuck.rows).toMatchObject(named);
});

// The embedded engine has one connection, so nothing races there.
describe.runIf(engine === "postgres")("in a race", () => {
  test("creations, an approval and new prefixes leave each number once, under the last prefix", async ({ world }) => {
    const { lead, projectUuid } = world;
    const { proposalUuid } = await world.pendingProposal(await world.agent("pm"));

    await Promise.all([
      ...Array.from({ length: 24 }, (_, index) => {
        if (index % 8 === 3) return rename(world, projectUuid, `NEW${index}`);
        return index % 2 ? world.task() : world.idea();
      }),
      lead.api.approveProposal({ proposalUuid }),
    ]);

    const { prefix } = await lead.api.getProject({ projectUuid });
    const lists = [await lead.api.listIdeas({ projectUuid }), await lead.api.listTasks({ projectUuid })];
    const keys = lists.flatMap(({ rows }) => rows.map(({ key }) => key));
    expect(keys.sort()).toEqual(Array.from({ length: 23 }, (_, index) => `${prefix}-${index + 1}`).sort());
  });

  test("projects of one name get different prefixes", async ({ world }) => {
    const made = await Promise.all([1, 2, 3].map(() => world.lead.api.createProject({ name: "Shop" })));
    expect(made.map(({ prefix }) => prefix).sort()).toEqual(["SHOP", "SHOP2", "SHOP3"]);
  });
});

test("the activity has each record's present key, and is narrowed by a key or a prefix", async ({ world }) => {
  const { api } = world.lead;
  await world.task();
  await api.updateProject({ projectUuid: world.projectUuid, prefix: "SHOP" });
  const about = async (targetUuid: string) => (await api.listActivity({ projectUuid: "SHOP", targetUuid })).rows;
  expect(await about("PROJ-1")).toMatchObject([{ targetType: "task", targetKey: "SHOP-1" }]);
  expect(await about("SHOP")).toEqual(await about(world.projectUuid));
});

test("an import warns once of its source's keys that name other records here", async ({ world }) => {
  const { lead, projectUuid } = world;
  await world.task();
  const backlog = backlogOf([item("PROJ-1", "Taken"), item("PROJ-7", "Free"), item("WEB-1", "Other prefix")]);
  const { remarks } = await importAs(lead, projectUuid, backlog);
  expect(remarks).toEqual([{ id: "keys_taken", values: { found: 1, key: "PROJ-1" } }]);
  expect((await planFor(lead, projectUuid, backlog)).remarks).toEqual([]);
});
