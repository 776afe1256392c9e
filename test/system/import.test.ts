import { expect } from "vitest";
import { test } from "../support/world.ts";
import { createHome, served } from "./commands.ts";

const lines = (...issues) => issues.map((issue) => JSON.stringify(issue)).join("\r\n");
const blockedBy = (id) => ({ dependencies: [{ depends_on_id: id, type: "blocks" }] });

test("import previews a repository's backlog, has the saved reviewer allow what is done, and adds nothing twice", async ({
  world,
}) => {
  const { lead, projectUuid } = world;
  await lead.api.updateProject({ projectUuid, prefix: "SHOP" });
  const { url } = await served(world);
  const [builder, reviewer] = [
    await world.agent("pm", { name: "Builder" }),
    await world.agent(["task:admin"], { name: "Reviewer" }),
  ];
  const saved = ({ name, uuid, key }) => ({ name, uuid, url, key });
  const home = createHome();
  home.write(".chorus/config.json", JSON.stringify({ agents: [{ ...saved(builder), reviewer: saved(reviewer) }] }));
  const issues = lines(
    { id: "s-a", title: "购物车", status: "closed", priority: 2, issue_type: "task" },
    {
      id: "s-b",
      title: "Pay\u001b[2J\nFake line",
      status: "in_progress",
      priority: 0,
      issue_type: "task",
      ...blockedBy("else-z"),
    },
  );
  home.write("repo/.beads/issues.jsonl", Buffer.from(`\uFEFF${issues}`, "utf16le"));
  home.write(
    "cycle.jsonl",
    lines(
      ...[
        ["c-a", "Egg", "c-b"],
        ["c-b", "Hen", "c-a"],
      ].map(([id, title, other]) => ({ id, title, status: "open", issue_type: "task", ...blockedBy(other) })),
    ),
  );
  const run = (path, ...flags) => home.chorus(["import", path, "--project", "shop", ...flags]);

  const [dry, alone, cycle, missing] = await Promise.all([
    run("repo", "--dry-run"),
    home.chorus(["import", "repo", "--project", "SHOP"], { env: { CHORUS_API_KEY: builder.key } }),
    run("cycle.jsonl"),
    run("nowhere.csv"),
  ]);
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Read 2 items as Beads\.\n {2}2 new tasks: 1 open, 1 done\n/),
  });
  expect(dry.stdout).toMatch(/^ {2}- s-b "Pay \[2J Fake line" links to else-z/m);
  expect(alone).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/nothing was imported.*task:admin, which Builder lacks/),
  });
  expect(cycle).toMatchObject({ code: 1, stderr: expect.stringContaining('c-a "Egg" → c-b "Hen" → c-a') });
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringMatching(/nowhere\.csv cannot be read/) });
  expect((await lead.api.getTaskTotals({ projectUuid })).totals).toEqual([]);

  const real = await run("repo");
  expect(real).toMatchObject({ code: 0, stdout: expect.stringContaining("Imported 2 tasks: SHOP-1 to SHOP-2.") });
  expect(real.stderr).toMatch(/Reviewer, the saved reviewer.*Importing: 100%/s);
  expect(await lead.api.getTask({ taskUuid: "SHOP-1" })).toMatchObject({
    title: "购物车",
    status: "done",
    importedDone: true,
  });
  expect((await run("repo/.beads/issues.jsonl")).stdout).toMatch(/2 items imported before.*nothing new/s);
});
