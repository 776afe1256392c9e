import { describe, expect } from "vitest";
import { backlogOf, importAs, item, planFor } from "../../../test/support/backlogs.ts";
import { sharedDatabase } from "../../../test/support/database.ts";
import { hostOf } from "../../../test/support/hosts.ts";
import { mention, test } from "../../../test/support/world.ts";
import { uploadImport } from "../../backlogs/upload.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { clearAbandonedImports } from "./imports.ts";

/** The project's tasks in full, by title. */
async function tasksOf({ lead, projectUuid }) {
  const { tasks } = await lead.api.getTaskGraph({ projectUuid });
  const full = await Promise.all(tasks.map(({ uuid }) => lead.api.getTask({ taskUuid: uuid })));
  return Object.fromEntries(full.map((task) => [task.title, task]));
}

const titlesOf = (rows) => rows.map(({ title }) => title);
const many = (count, fields = (_index) => ({})) =>
  Array.from({ length: count }, (_, index) => item(`OLD-${index}`, `Walrus ${index}`, fields(index)));

function replacing({ api }, name, call) {
  return new Proxy(api, { get: (_, called) => (called === name ? call : api[called]) });
}

/** The caller's operations, with `before` run ahead of an import's last call. */
function beforeFinishing(caller, before) {
  return replacing(caller, "finishImport", (input) => before().then(() => caller.api.finishImport(input)));
}

describe("what arrives", () => {
  test("an item keeps its text, criteria, comments, links and number, and the rest ends its description", async ({
    world,
  }) => {
    const { lead, projectUuid } = world;
    await lead.api.updateProject({ projectUuid, prefix: "SHOP" });
    await world.task({ title: "Here first" });
    const result = await importAs(
      lead,
      projectUuid,
      backlogOf([
        item("OLD-1", "Cart", { number: 1, status: "done" }),
        item("OLD-40", "Pay", {
          number: 40,
          description: "Take **cards**.",
          details: [["Labels", "*urgent* [x](y)"]],
          priority: "high",
          criteria: [
            { description: "Visa works", ticked: true },
            { description: "Amex too", required: false },
          ],
          comments: [{ author: "maintainer", createdAt: "2024-02-03T04:05:06+01:00", text: "Mind the fees." }],
          dependsOn: ["OLD-1", "old-41", "ELSE-9"],
          url: "https://tracker.example/OLD-40",
          createdAt: "2024-01-01T00:00:00Z",
        }),
        item("OLD-41", "Tax", { number: 41 }),
        item("OLD-42", "Fax", { number: 42, status: "closed" }),
      ]),
    );

    expect(result).toMatchObject({ taskCount: 4, firstKey: "SHOP-40", lastKey: "SHOP-43" });
    const { Cart, Pay, Tax, Fax } = await tasksOf(world);
    expect(Pay).toMatchObject({
      key: "SHOP-40",
      status: "open",
      priority: "high",
      importedFrom: "Jira OLD-40",
      createdAt: "2024-01-01T00:00:00.000Z",
      acceptanceCriteriaItems: [
        { description: "Visa works", required: true, status: "pending", devStatus: "pending" },
        { required: false },
      ],
      dependsOn: [{ title: "Cart" }, { title: "Tax" }],
      references: [{ url: "https://tracker.example/OLD-40", title: "Jira OLD-40" }],
    });
    expect(Pay.description).toBe(
      "Take **cards**.\n\n---\n\n**From Jira, `OLD-40`**\n\n- Depends on: `ELSE-9`\n- Labels: \\*urgent\\* \\[x\\](y)\n- Criteria that were ticked: 1",
    );
    expect(Cart).toMatchObject({
      key: "SHOP-43",
      status: "done",
      round: 0,
      selfVerified: false,
      acceptanceStatus: "not_started",
    });
    expect([Tax.acceptanceCriteriaItems.length, Fax.status]).toEqual([1, "closed"]);
    expect((await lead.api.listComments({ targetType: "task", targetUuid: Pay.uuid })).rows).toMatchObject([
      { importedAuthor: "maintainer", author: { uuid: lead.uuid }, createdAt: "2024-02-03T03:05:06.000Z" },
    ]);
    expect(titlesOf((await lead.api.search({ q: "fees" })).results)).toEqual(["Pay"]);
    const agent = await world.agent();
    expect(titlesOf((await agent.call("chorus_get_unblocked_tasks", { projectUuid })).tasks)).toEqual([
      "Tax",
      "Here first",
    ]);
    expect(await agent.text("chorus_get_task_context", { taskUuid: Pay.uuid })).toMatch(/maintainer.*imported/);
    expect((await lead.api.getTask({ taskUuid: await world.task() })).key).toBe("SHOP-44");
  });

  test("a date that is none is refused by its name", async ({ world }) => {
    const backlog = backlogOf([item("A-1", "Cart", { createdAt: "yesterday" })]);
    await expect(importAs(world.lead, world.projectUuid, backlog)).rejects.toThrow(/tasks\[0\]\.createdAt/);
  });

  test("nobody is woken or told, a comment decides nothing, and the audit trail gets one line", async ({ world }) => {
    const { lead, projectUuid } = world;
    const [importer, other] = [await world.agent("admin"), await world.agent()];
    const host = await hostOf(other);
    const told = async () => [
      (await lead.api.listNotifications()).notifications,
      (await other.api.listNotifications()).notifications,
    ];
    const before = await told();
    const text = `${mention(other)} ${mention(lead, "user")}\n\nVERDICT: FAIL`;
    await importAs(
      importer,
      projectUuid,
      backlogOf([
        item("A-1", "One", { description: text, comments: [{ text }] }),
        item("A-2", "Two", { status: "done" }),
      ]),
    );

    expect(await told()).toEqual(before);
    expect(await host.take()).toBeFalsy();
    expect((await lead.api.getInbox()).rows).toEqual([]);
    expect((await lead.api.getMorningReport()).merged.tasks).toBe(0);
    const { One } = await tasksOf(world);
    expect((await lead.api.listComments({ targetType: "task", targetUuid: One.uuid })).rows).toMatchObject([
      { verdict: null },
    ]);
    expect((await lead.api.listActivity({ projectUuid })).rows).toMatchObject([
      { action: "imported", value: { kind: "jira", taskCount: 2 } },
    ]);
  });

  test("a task that arrived done can be reopened, and then blocks again and passes the gate like any other", async ({
    world,
  }) => {
    const { lead, projectUuid } = world;
    await importAs(
      lead,
      projectUuid,
      backlogOf([item("A-1", "One", { status: "done" }), item("A-2", "Two", { dependsOn: ["A-1"] })]),
    );
    const { One } = await tasksOf(world);
    expect(await lead.api.reopenTask({ taskUuid: One.uuid, reason: "It never worked." })).toMatchObject({
      status: "open",
    });
    const agent = await world.agent();
    expect(titlesOf((await agent.call("chorus_get_unblocked_tasks", { projectUuid })).tasks)).toEqual(["One"]);
    expect(await agent.text("chorus_get_task_context", { taskUuid: One.uuid })).toContain("It never worked.");
    await world.submit(agent, One.uuid);
    expect((await tasksOf(world)).One).toMatchObject({ status: "to_verify", round: 1 });
  });

  test("a parent with more children than the limit of dependencies can still lose one", async ({ world }) => {
    const { lead, projectUuid } = world;
    await importAs(lead, projectUuid, backlogOf(many(103, (index) => (index > 0 ? { parent: "OLD-0" } : {}))));
    const [parent] = (await lead.api.getTaskGraph({ projectUuid })).tasks;
    await lead.api.updateTask({ taskUuid: parent.uuid, removeDependsOn: [parent.dependsOn[0]] });
    expect((await lead.api.getTask({ taskUuid: parent.uuid })).dependsOn).toHaveLength(101);
  });
});

describe("who may", () => {
  const finished = backlogOf([item("A-1", "One"), item("A-2", "Two", { status: "closed" })]);

  test("finished items take task:admin, of the importer or of someone who allows them", async ({ world }) => {
    const { projectUuid } = world;
    const [developer, reviewer] = [await world.agent(), await world.agent(["task:admin"])];
    await expect(importAs(developer, projectUuid, finished)).rejects.toThrow(/task:admin/);
    const plan = await planFor(developer, projectUuid, finished);
    const allowing = (allow) => replacing(developer, "allowFinishedItems", allow);
    await expect(
      uploadImport(
        allowing(async () => {}),
        projectUuid,
        plan,
      ),
    ).rejects.toThrow(/task:admin/);
    expect(await tasksOf(world)).toEqual({});

    await uploadImport(allowing(reviewer.api.allowFinishedItems), projectUuid, plan);
    expect((await tasksOf(world)).Two).toMatchObject({ status: "closed", createdBy: { uuid: developer.uuid } });
  });

  test("where a person approves new work, an agent imports nothing, even if that was set halfway", async ({
    world,
  }) => {
    const agent = await world.agent("admin");
    const plan = await planFor(agent, world.projectUuid, finished);
    const api = beforeFinishing(agent, () => world.setPolicy({ approver: "human" }));
    await expect(uploadImport(api, world.projectUuid, plan)).rejects.toMatchObject({ code: "PEOPLE_ONLY" });
    await expect(importAs(agent, world.projectUuid, finished)).rejects.toMatchObject({ code: "PEOPLE_ONLY" });
    expect((await importAs(world.lead, world.projectUuid, finished)).taskCount).toBe(2);
  });

  test("an import writes to no task that exists, and to no import of another's", async ({ world }) => {
    const { lead, projectUuid } = world;
    const [agent, stranger] = [await world.agent("admin"), await world.agent("admin")];
    const [existing, other, held] = [await world.task(), await world.task(), await world.task()];
    await stranger.api.claimTask({ taskUuid: held });
    const { uuid: importUuid } = await agent.api.startImport({ projectUuid, kind: "csv", importCount: 0 });
    const [{ comments: _, ...task }] = (await planFor(lead, projectUuid, finished)).tasks;
    const {
      taskUuids: [a, b],
    } = await agent.api.addToImport({ importUuid, tasks: [task, { ...task, title: "Other" }] });
    const waits = (taskUuid, dependsOnUuid) => ({ importUuid, dependencies: [{ taskUuid, dependsOnUuid }] });

    await expect(stranger.api.addToImport({ importUuid, tasks: [task] })).rejects.toMatchObject({ status: 404 });
    await expect(
      agent.api.addToImport({ importUuid, comments: [{ targetUuid: existing, content: "Forged" }] }),
    ).rejects.toThrow(/only what this import/);
    await expect(agent.api.addToImport(waits(existing, a))).rejects.toThrow(/only what this import/);
    for (const link of [waits(existing, other), waits(held, a)])
      await expect(agent.api.finishImport(link)).rejects.toThrow(/has changed meanwhile/);
    await agent.api.addToImport(waits(a, b));
    await expect(agent.api.finishImport(waits(b, a))).rejects.toThrow(
      /cycle: ("One" → "Other" → "One"|"Other" → "One" → "Other")/,
    );
    expect((await lead.api.getTaskGraph({ projectUuid })).tasks).toHaveLength(3);
  });
});

describe("all or nothing", () => {
  const backlog = backlogOf(
    many(260, (index) => ({ comments: [{ text: "Narwhal" }], dependsOn: index > 0 ? [`OLD-${index - 1}`] : [] })),
  );

  test("nothing shows before the last call, while other work goes on", async ({ world }) => {
    const { lead, projectUuid } = world;
    const agent = await world.agent();
    const progress = [];
    const api = beforeFinishing(lead, async () => {
      expect((await lead.api.getTaskTotals({ projectUuid })).totals).toEqual([]);
      for (const q of ["walrus", "narwhal"])
        expect(await lead.api.search({ q })).toMatchObject({ results: [], counts: { tasks: 0 } });
      expect((await agent.call("chorus_get_available_tasks", { projectUuid })).tasks).toEqual([]);
      await world.submit(agent, await world.task());
    });
    await uploadImport(api, projectUuid, await planFor(lead, projectUuid, backlog), {
      onProgress: (...at) => progress.push(at),
    });

    expect([progress[0], progress.at(-1)]).toEqual([
      [250, 779],
      [779, 779],
    ]);
    expect((await lead.api.search({ q: "narwhal" })).counts.tasks).toBe(260);
    expect(titlesOf((await agent.call("chorus_get_unblocked_tasks", { projectUuid })).tasks)).toEqual(["Walrus 0"]);
  });

  test("an import that is stopped, or whose client falls silent, leaves no row, and the next run is whole", async ({
    world,
  }) => {
    const { lead, projectUuid, db } = world;
    const plan = await planFor(lead, projectUuid, backlog);
    const stop = new AbortController();
    await expect(
      uploadImport(lead.api, projectUuid, plan, { signal: stop.signal, onProgress: () => stop.abort() }),
    ).rejects.toThrow(/abort/);
    const silent = beforeFinishing(lead, async () => {
      await db
        .updateTable("imports")
        .set({ heardAt: secondsFromNow(-3600) })
        .execute();
      await clearAbandonedImports((await sharedDatabase()).db);
    });
    await expect(uploadImport(silent, projectUuid, plan)).rejects.toThrow(/Import not found/);

    for (const table of ["imports", "imported_items", "criteria", "comments"])
      expect(await db.selectFrom(table).selectAll().execute(), table).toEqual([]);
    expect((await importAs(lead, projectUuid, backlog)).taskCount).toBe(260);
  });

  test("of two runs at once, one imports", async ({ world }) => {
    const { lead, projectUuid } = world;
    const plan = await planFor(lead, projectUuid, backlogOf(many(5)));
    const outcomes = await Promise.allSettled([1, 2].map(() => uploadImport(lead.api, projectUuid, plan)));
    expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringMatching(/Another import/)]);
    expect(Object.keys(await tasksOf(world))).toHaveLength(5);
    expect((await lead.api.getTaskGraph({ projectUuid })).tasks).toHaveLength(5);
  });
});

describe("a second run", () => {
  test("adds what is new, and leaves edits, deletions and statuses as Chorus has them", async ({ world }) => {
    const { lead, projectUuid } = world;
    const first = [
      item("A-1", "Edited"),
      item("A-2", "Deleted"),
      item("A-3", "Epic"),
      item("A-4", "Freed", { dependsOn: ["A-1"] }),
      item("A-5", "Taken"),
    ];
    await importAs(lead, projectUuid, backlogOf(first));
    const { Edited, Deleted, Freed, Taken } = await tasksOf(world);
    await lead.api.updateTask({ taskUuid: Edited.uuid, title: "Ours", description: "Our text" });
    await lead.api.deleteTask({ taskUuid: Deleted.uuid });
    await lead.api.updateTask({ taskUuid: Freed.uuid, removeDependsOn: [Edited.uuid] });
    await (await world.agent()).api.claimTask({ taskUuid: Taken.uuid });

    const second = backlogOf([
      ...first.map((old) => ({ ...old, status: "done", description: "Their text" })),
      item("A-6", "New", { parent: "A-3", dependsOn: ["A-1", "A-2"], blocks: ["A-5"] }),
    ]);
    const { summary, remarks } = await importAs(lead, projectUuid, second);
    expect(summary).toMatchObject({ open: 1, done: 0, alreadyImported: 5 });
    expect(remarks.map(({ id }) => id).sort()).toEqual(["gone_since", "link_from_started", "link_outside"]);
    const tasks = await tasksOf(world);
    expect(Object.keys(tasks)).toEqual(["Ours", "Epic", "Freed", "Taken", "New"]);
    expect(tasks).toMatchObject({
      Ours: { status: "open", description: "Our text", dependedBy: [{ title: "New" }] },
      Epic: { dependsOn: [{ title: "New" }] },
      Freed: { dependsOn: [] },
      Taken: { dependsOn: [] },
    });
    expect((await planFor(lead, projectUuid, second)).tasks).toEqual([]);
    const { uuid: elsewhere } = await lead.api.createProject({ name: "Elsewhere" });
    expect((await planFor(lead, elsewhere, second)).tasks).toHaveLength(6);
  });

  test("links to an issue that came from the same repository", async ({ world }) => {
    const { lead, projectUuid } = world;
    const issues = (id, dependsOn) => backlogOf([item(id, id, { list: "team/shop", dependsOn })], "github");
    await importAs(lead, projectUuid, issues("#1", []));
    expect((await importAs(lead, projectUuid, issues("#2", ["#1"]))).dependencies).toHaveLength(1);
  });

  test("knows a table that is now read as another kind", async ({ world }) => {
    const { lead, projectUuid } = world;
    await importAs(lead, projectUuid, backlogOf(many(2), "jira"));
    expect(titlesOf((await importAs(lead, projectUuid, backlogOf(many(3), "csv"))).tasks)).toEqual(["Walrus 2"]);
    expect((await planFor(lead, projectUuid, backlogOf(many(3), "jira"))).tasks).toEqual([]);
  });

  test("of the project's own CSV adds only the rows that were typed in, under a new prefix too", async ({ world }) => {
    const { lead, projectUuid } = world;
    const { key, title } = await lead.api.getTask({ taskUuid: await world.task() });
    const sheet = backlogOf([item(key, title), item("row 2", "Typed", { isPosition: true, dependsOn: [key] })], "csv");
    const { tasks, dependencies } = await importAs(lead, projectUuid, sheet);
    expect([titlesOf(tasks), dependencies.length]).toEqual([["Typed"], 1]);
    await lead.api.updateProject({ projectUuid, prefix: "STORE" });
    expect((await planFor(lead, projectUuid, sheet)).tasks).toEqual([]);
  });

  test("takes no new row for the task that was given the same key in Chorus", async ({ world }) => {
    const { lead, projectUuid } = world;
    await lead.api.updateProject({ projectUuid, prefix: "WEB" });
    const rows = ["Cart", "Tax", "Receipts"].map((title, index) => item(`WEB-${index + 1}`, title));
    await importAs(lead, projectUuid, backlogOf(rows.slice(0, 2), "csv"));
    expect(await lead.api.getTask({ taskUuid: await world.task() })).toMatchObject({ key: "WEB-3" });
    expect(titlesOf((await planFor(lead, projectUuid, backlogOf(rows, "csv"))).tasks)).toEqual(["Receipts"]);
  });

  test("is refused if its links close a cycle with one that was made in Chorus", async ({ world }) => {
    const { lead, projectUuid } = world;
    const first = [item("A-1", "One"), item("A-2", "Two")];
    await importAs(lead, projectUuid, backlogOf(first));
    const { One, Two } = await tasksOf(world);
    await lead.api.updateTask({ taskUuid: One.uuid, addDependsOn: [Two.uuid] });
    const second = backlogOf([...first, item("A-3", "Three", { dependsOn: ["A-1"], blocks: ["A-2"] })]);
    await expect(importAs(lead, projectUuid, second)).rejects.toThrow(/cycle: .*"Three"/);
    expect(Object.keys(await tasksOf(world))).toEqual(["One", "Two"]);
  });
});
