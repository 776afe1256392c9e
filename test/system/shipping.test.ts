import { existsSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createTeam, type Team } from "../clients/support/team.ts";
import { bubblewrapPath, gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { onPostgres, type ServerProcess, startChorus } from "../support/server-process.ts";
import { git, writeFiles } from "./daemon/git.ts";
import { createMachine, QUICKLY } from "./daemon/machine.ts";
import { finish, giveVerdict, openShop, SHOP, type Shop, titlesIn } from "./daemon/shop.ts";

let server: ServerProcess;
let team: Team;

const read = (folder: string, path: string) => readFileSync(join(folder, path), "utf8");

async function until(ideaUuid: string, expected: object) {
  let delivery: Awaited<ReturnType<Team["lead"]["api"]["getIdeaDelivery"]>>;
  const look = async () => {
    delivery = await team.lead.api.getIdeaDelivery({ ideaUuid });
    return delivery;
  };
  await expect.poll(look, QUICKLY).toMatchObject(expected);
  return delivery;
}

/** An idea of one task, named like it, which is ready to ship. */
async function readyIdea(shop: Shop, title: string, files: Record<string, string>) {
  const { ideaUuid, tasks, start } = await shop.idea(title, { [title]: [] });
  await start();
  await shop.build(title, files);
  const { head, branch } = await until(ideaUuid, { state: "ready" });
  const ship = (how = "merge", commit = head) => team.lead.api.shipIdea({ ideaUuid, how, head: commit });
  return { ideaUuid, taskUuid: tasks[title], head, branch, ship };
}

async function openWithDaemon(files?: Record<string, string>) {
  const shop = await openShop(team, files);
  const daemon = shop.daemon();
  await daemon.printed(/ online /);
  return { shop, daemon, checkout: shop.machine.repository };
}

function addRemote(shop: Shop): string {
  const bare = scratchDir("remote");
  git(bare, "init", "--bare", "--initial-branch=main");
  shop.git("remote", "add", "origin", bare);
  shop.git("push", "-u", "origin", "main");
  return bare;
}

describe.skipIf(!gitPath || !bubblewrapPath)("shipping", () => {
  beforeAll(async () => {
    server = await startChorus({ env: await onPostgres() });
    team = await createTeam(server);
  });
  afterAll(() => server.stop());

  test("a merge names the edits that are in its way, and then brings the checkout along around the others", async () => {
    const { api } = team.lead;
    const { shop, checkout } = await openWithDaemon({ ...SHOP, "a.md": "a\n", "b.md": "b\n", "c.md": "c\n" });
    const idea = await readyIdea(shop, "Docs", { "a.md": "A\n", "local.json": "{}\n", "new/d.md": "d\n" });
    const { ideaUuid } = idea;
    expect(await shop.inbox()).toMatchObject([{ kind: "ready_to_ship", entityType: "idea", entityUuid: ideaUuid }]);
    expect(await api.getIdeaShipment({ ideaUuid })).toMatchObject({
      review: "passed",
      diff: expect.stringContaining("+++ b/new/d.md"),
      trial: { checks: [{ name: "test", status: "passed" }], conflicts: [], otherCommits: [] },
      tasks: [{ title: "Docs", verifiedBy: { uuid: shop.agent.uuid }, verdicts: [{ verdict: "pass" }] }],
      cost: { turns: expect.any(Number), usage: { inputTokens: expect.any(Number) } },
    });
    await expect(shop.agent.api.shipIdea({ ideaUuid, how: "merge", head: idea.head })).rejects.toThrow(
      /person|people/i,
    );
    await expect(idea.ship("merge", shop.git("rev-parse", "main"))).rejects.toThrow(/has moved on/);

    const before = shop.git("rev-parse", "main");
    const mine = {
      "a.md": "mine\n",
      "b.md": "staged\n",
      "local.json": "secret\n",
      new: "a file\n",
      "notes.txt": "n\n",
    };
    writeFiles(checkout, { ...mine, ".git/info/exclude": "local.json\n" });
    shop.git("add", "b.md");
    writeFiles(checkout, { "c.md": "unstaged\n" });
    await idea.ship();
    await until(ideaUuid, {
      state: "ready",
      problem: expect.stringContaining("in the way: a.md, local.json, new."),
      obstacle: { id: "files_in_the_way", branch: "main", files: "a.md, local.json, new" },
    });
    expect([shop.git("rev-parse", "main"), ...Object.keys(mine).map((path) => read(checkout, path))]).toEqual([
      before,
      ...Object.values(mine),
    ]);

    shop.git("checkout", "a.md");
    for (const path of ["local.json", "new"]) rmSync(join(checkout, path));
    await idea.ship();
    await until(ideaUuid, { state: "shipped", problem: null, head: idea.head });
    expect([shop.git("rev-parse", "main"), read(checkout, "a.md"), read(checkout, "c.md")]).toEqual([
      idea.head,
      "A\n",
      "unstaged\n",
    ]);
    expect(shop.git("status", "--short").split("\n")).toEqual(["M  b.md", " M c.md", "?? notes.txt"]);
    expect(await shop.inbox()).toEqual([]);
    await expect.poll(() => shop.git("branch", "--list", "chorus/*"), QUICKLY).toBe("");

    // As after a push that the remote has refused.
    shop.git("reset", "--hard", before);
    await until(ideaUuid, { state: "ready" });
    expect(shop.git("rev-parse", idea.branch)).toBe(idea.head);
  });

  test("after the base has moved, it merges from another branch, and not in the middle of a rebase", async () => {
    const { shop, checkout } = await openWithDaemon();
    const idea = await readyIdea(shop, "Tax", { "tax.js": "module.exports = 2;\n" });
    shop.commit({ "price.md": "ten\n" }, "Moved");
    const moved = shop.git("rev-parse", "main");
    shop.git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD");
    await idea.ship();
    await until(idea.ideaUuid, { state: "ready", problem: expect.stringContaining("middle of a rebase") });

    shop.git("rebase", "--abort");
    shop.git("switch", "-c", "wip");
    writeFiles(checkout, { "tax.js": "mine" });
    await idea.ship();
    await until(idea.ideaUuid, { state: "shipped" });
    expect(shop.git("log", "-1", "--format=%s %P", "main")).toMatch(
      new RegExp(`^Merge \\w+-1: Tax ${moved} ${idea.head}$`),
    );
    expect([
      shop.git("rev-parse", "HEAD"),
      shop.git("status", "--short", "--branch"),
      read(checkout, "tax.js"),
    ]).toEqual([moved, "## wip\n?? tax.js", "mine"]);
  });

  test("when another idea ships first, a worker mends the conflict and the red check before the person is asked", async () => {
    const { api } = team.lead;
    const { shop, checkout } = await openWithDaemon({
      ...SHOP,
      "sign.txt": "Shop\n",
      "rate.js": "module.exports = 1;\n",
    });
    const first = await readyIdea(shop, "Big", { "sign.txt": "Big Shop\n", "rate.js": "module.exports = 2;\n" });
    const second = await readyIdea(shop, "Open", { "sign.txt": "Shop, open\n" });
    const third = await readyIdea(shop, "Rate", { "test/rate.js": 'require("same")(require("../rate.js"), 1);\n' });
    await first.ship();
    await until(first.ideaUuid, { state: "shipped" });
    // Its word was given on work that no longer fits, so it does not carry over to the mended work.
    await second.ship().catch(() => {});

    const resolving = await shop.next("Resolve the conflicts with main");
    const passing = await shop.next("Make the checks pass together with main");
    expect(await shop.inbox()).toEqual([]);
    expect(read(resolving.cwd, "sign.txt")).toMatch(/<{7}.*\nShop, open\n={7}\nBig Shop\n/);
    expect([passing.prompt.includes("2 !== 1"), read(passing.cwd, "rate.js")]).toEqual([true, "module.exports = 2;\n"]);
    await expect(finish(resolving)).rejects.toThrow(/conflict/);
    await finish(resolving, { "sign.txt": "Big Shop, open\n" });
    await finish(passing, { "test/rate.js": 'require("same")(require("../rate.js"), 2);\n' });
    for (const run of [resolving, passing]) run.end();

    for (const { ideaUuid, ship, head: old } of [second, third]) {
      const { head } = await until(ideaUuid, { state: "ready", hasFault: false, head: expect.not.stringMatching(old) });
      await expect(ship()).rejects.toThrow(/has moved on/);
      expect((await api.getIdeaShipment({ ideaUuid })).tasks).toHaveLength(2);
      await ship("merge", head);
      await until(ideaUuid, { state: "shipped" });
    }
    expect([
      read(checkout, "sign.txt"),
      existsSync(join(checkout, "test/rate.js")),
      shop.git("status", "--short"),
    ]).toEqual(["Big Shop, open\n", true, ""]);
  });

  test("a red base costs no worker and ships nothing, and a commit by hand on the branch is shown before it ships", async () => {
    const { api } = team.lead;
    const { shop } = await openWithDaemon();
    const { ideaUuid, ship, branch } = await readyIdea(shop, "Tax", { "tax.js": "" });
    shop.commit({ "price.js": "module.exports = 11;\n" });
    await until(ideaUuid, { state: "ready", hasFault: true });
    await ship();
    await until(ideaUuid, { state: "ready", problem: expect.stringContaining("checks fail") });
    expect([(await api.getIdeaShipment({ ideaUuid })).trial.fault, shop.filesOn("main").includes("tax.js")]).toEqual([
      "base",
      false,
    ]);

    shop.commit({ "price.js": SHOP["price.js"] });
    await until(ideaUuid, { hasFault: false, problem: null });
    shop.git("switch", branch);
    shop.commit({ "tax.js": "// 2%\n" }, "Note the rate");
    await until(ideaUuid, { state: "ready", head: shop.git("rev-parse", "HEAD") });
    expect((await api.getIdeaShipment({ ideaUuid })).trial.otherCommits).toEqual(["Note the rate"]);
    expect(shop.machine.runs.filter(({ env }) => env.CHORUS_JOB === "build")).toHaveLength(1);
  });

  test("a squash by hand counts as shipped although it resolved a conflict, and a deleted branch does not", async () => {
    const { shop, daemon, checkout } = await openWithDaemon({ ...SHOP, "sign.txt": "Shop\n" });
    const squashed = await readyIdea(shop, "Big", { "sign.txt": "Big Shop\n" });
    const deleted = await readyIdea(shop, "Tax", { "tax.js": "" });
    await daemon.end("SIGTERM");
    shop.commit({ "sign.txt": "Shop, open\n" });
    expect(() => shop.git("merge", "--squash", squashed.branch)).toThrow();
    writeFiles(checkout, { "sign.txt": "Big Shop, open\n" });
    shop.git("commit", "--all", "--no-edit");
    shop.git("branch", "-D", deleted.branch);

    shop.daemon();
    await until(squashed.ideaUuid, { state: "shipped" });
    await until(deleted.ideaUuid, { state: "ready", isSetAside: true });
    expect(await shop.inbox()).toEqual([]);
    await deleted.ship();
    await until(deleted.ideaUuid, { state: "shipped" });
    expect(shop.filesOn("main")).toContain("tax.js");
  });

  test("a project's own tasks ship again and again, and an idea says which of them it brings", async () => {
    const { api } = team.lead;
    const { shop } = await openWithDaemon();
    const { projectUuid } = shop;
    async function shipProject(titles: string[]) {
      await expect.poll(shop.inbox, QUICKLY).toMatchObject([{ kind: "ready_to_ship", entityUuid: projectUuid }]);
      const { head, tasks } = await api.getProjectShipment({ projectUuid });
      expect(tasks.map(({ title }) => title)).toEqual(titles);
      await api.shipProject({ projectUuid, how: "merge", head });
      await expect.poll(() => api.getProjectDelivery({ projectUuid }), QUICKLY).toMatchObject({ state: "shipped" });
    }
    for (const title of ["One", "Two"]) {
      await shop.task(title);
      await shop.build(title, { [`${title}.js`]: "" });
      await shipProject([title]);
    }

    const dependsOnUuid = await shop.task("Three");
    await shop.build("Three", { "Three.js": "" });
    const { ideaUuid, tasks, start } = await shop.idea("On top", { Top: [], Dropped: [] });
    await api.addDependency({ taskUuid: tasks.Top, dependsOnUuid });
    await api.closeTask({ taskUuid: tasks.Dropped });
    await start();
    await shop.build("Top", { "Top.js": "" });
    const { head } = await until(ideaUuid, { state: "ready" });
    expect(await api.getIdeaShipment({ ideaUuid })).toMatchObject({
      brings: [{ title: "Three" }],
      closedTasks: [{ title: "Dropped", isMerged: false }],
    });
    await api.shipIdea({ ideaUuid, how: "merge", head });
    await expect.poll(shop.inbox, QUICKLY).toEqual([]);
    expect(shop.filesOn("main")).toEqual(expect.arrayContaining(["One.js", "Two.js", "Three.js", "Top.js"]));
  });

  test("on an unknown forge the branch is pushed, follows the remote's base, and ships when that has it", async () => {
    const { shop } = await openWithDaemon({ ...SHOP, "sign.txt": "Shop\n" });
    const { ideaUuid, ship, branch, head } = await readyIdea(shop, "Big", { "sign.txt": "Big Shop\n" });
    await ship("pull_request");
    await until(ideaUuid, { state: "ready", problem: expect.stringContaining("no remote") });
    const bare = addRemote(shop);
    const base = shop.git("rev-parse", "main");
    await ship("pull_request");
    await until(ideaUuid, { state: "pull_request", pullRequestUrl: null });
    expect(git(bare, "for-each-ref", "--format=%(refname:short) %(objectname)")).toBe(
      `${branch} ${head}\nmain ${base}`,
    );

    const other = scratchDir("colleague");
    git(other, "clone", bare, ".");
    writeFiles(other, { "sign.txt": "Shop, open\n" });
    git(other, "commit", "--all", "-m", "Open");
    git(other, "push");
    await shop.build("Resolve the conflicts with main", { "sign.txt": "Big Shop, open\n" });
    await until(ideaUuid, { state: "pull_request", head: expect.not.stringMatching(head) });
    git(other, "fetch");
    git(other, "merge", "--squash", `origin/${branch}`);
    git(other, "commit", "-m", "Big");
    git(other, "push");
    await until(ideaUuid, { state: "shipped" });
    expect([read(other, "sign.txt"), shop.git("rev-parse", "main", "origin/main")]).toEqual([
      "Big Shop, open\n",
      `${base}\n${base}`,
    ]);
  });

  test("work after a squash waits for a person's word, and is not taken for shipped because it only takes something back", async () => {
    const { api } = team.lead;
    const { shop } = await openWithDaemon();
    const bare = addRemote(shop);
    const { ideaUuid, taskUuid, ship, branch, head } = await readyIdea(shop, "Tax", { "tax.js": "", "debug.js": "" });
    await ship("pull_request");
    await until(ideaUuid, { state: "pull_request" });
    await api.reopenTask({ taskUuid, reason: "Remove debug.js." });
    const run = await shop.next("Tax");
    rmSync(join(run.cwd, "debug.js"));
    await finish(run);
    run.end();
    await until(ideaUuid, { state: "ready" });
    expect(git(bare, "rev-parse", branch)).toBe(head);

    git(bare, "update-ref", "refs/heads/main", git(bare, "commit-tree", "-p", "main", "-m", "Tax", `${head}^{tree}`));
    await expect.poll(() => shop.git("for-each-ref", "refs/chorus/shipped"), QUICKLY).not.toBe("");
    shop.git("pull");
    await expect
      .poll(() => api.getIdeaShipment({ ideaUuid }), QUICKLY)
      .toMatchObject({ state: "ready", diff: expect.stringContaining("deleted file") });
    await ship("merge", (await until(ideaUuid, { state: "ready" })).head);
    await until(ideaUuid, { state: "shipped" });
    expect(shop.filesOn("main").filter((path) => /tax|debug/.test(path))).toEqual(["tax.js"]);
  });

  test("with a remote, a person's amendment of the branch stands", async () => {
    const shop = await openShop(team, { ...SHOP, "chorus.yaml": `${SHOP["chorus.yaml"]}remote: origin\n` });
    const bare = addRemote(shop);
    shop.daemon();
    const { ideaUuid, branch } = await readyIdea(shop, "Tax", { "tax.js": "", "dump.sql": "" });
    shop.git("switch", branch);
    shop.git("rm", "dump.sql");
    shop.git("commit", "--amend", "--no-edit");
    const head = shop.git("rev-parse", "HEAD");
    await until(ideaUuid, { state: "ready", head });
    expect([git(bare, "rev-parse", branch), shop.git("rev-parse", "HEAD")]).toEqual([head, head]);
  });

  test("two clones build one idea through a remote, and lose nothing verified when one of them dies", async () => {
    const { api } = team.lead;
    const shop = await openShop(team, { ...SHOP, "chorus.yaml": `${SHOP["chorus.yaml"]}remote: origin\n` });
    const bare = addRemote(shop);
    const base = shop.git("rev-parse", "main");
    const [helper, far] = [await team.agent("admin", "far"), await createMachine(team.url)];
    const clone = scratchDir("clone");
    git(clone, "clone", bare, ".");
    far.onRun = shop.machine.onRun;
    const args = ["--workers", "1"];
    const near = shop.daemon({ args });
    await near.printed(/ linked /);
    const { ideaUuid, tasks, start } = await shop.idea("Sum", {
      One: [],
      Left: ["One"],
      Right: ["One"],
      Top: ["Left", "Right"],
    });
    await start();
    await shop.build("One", { "one.js": "module.exports = 1;\n" });
    await shop.until(tasks.One);

    far.daemon(helper, { cwd: clone, args });
    const runs = { Left: await shop.next("Left"), Right: await shop.next("Right") };
    const [living, dying] = far.runs.includes(runs.Left) ? ["Left", "Right"] : ["Right", "Left"];
    const side = (name: string) => ({ [`${name}.js`]: 'module.exports = require("./one.js") + 1;\n' });
    expect(runs[living].cwd).toContain(far.home);
    // As if it had died just after the server accepted its merge: the remote's branch is still behind.
    const { branch } = await api.getIdeaDelivery({ ideaUuid });
    const one = git(bare, "rev-parse", branch);
    git(bare, "update-ref", `refs/chorus/kept/${branch.replace("chorus/", "")}/${one}`, one);
    git(bare, "update-ref", `refs/heads/${branch}`, base);
    await near.end("SIGKILL");
    rmSync(shop.machine.repository, { recursive: true });
    // Stands in for the server's own sweep of a silent host, which takes 90 s.
    const { uuid: hostUuid } = await shop.agent.api.registerHost({
      client: "claude-code",
      machine: hostname(),
      directory: shop.machine.repository,
    });
    await shop.agent.api.removeHost({ hostUuid });

    await finish(runs[living], side(living));
    runs[living].end();
    await shop.build(dying, side(dying));
    await shop.build("Top", { "test/top.js": 'require("same")(require("../Left.js") + require("../Right.js"), 4);\n' });
    const { head } = await until(ideaUuid, { state: "ready" });
    expect(titlesIn(git(bare, "log", "--format=%s", `main..${branch}`))).toEqual(["Top", dying, living, "One"]);
    await api.shipIdea({ ideaUuid, how: "merge", head });
    await until(ideaUuid, { state: "shipped" });
    expect([git(clone, "rev-parse", "main"), git(bare, "rev-parse", "main")]).toEqual([head, base]);

    git(clone, "push");
    await expect.poll(() => git(bare, "for-each-ref", "--format=%(refname)"), QUICKLY).toBe("refs/heads/main");
  });

  test("a failed review of the whole keeps it from the Inbox, until a person ships it anyway", async () => {
    const { api } = team.lead;
    const { shop } = await openWithDaemon();
    shop.onReview = async (run) => {
      await giveVerdict(run, run.env.CHORUS_IDEA_UUID ? "FAIL" : "PASS");
      run.end();
    };
    const { ideaUuid, start } = await shop.idea("Tax", { Tax: [] });
    await start();
    await shop.build("Tax", { "tax.js": "" });
    const { head } = await until(ideaUuid, { state: "building", waitsFor: "review_fixes" });
    const order = { ideaUuid, how: "merge", head };
    expect(await shop.inbox()).toEqual([]);
    await expect(api.shipIdea(order)).rejects.toThrow(/has failed/);
    await api.shipIdea({ ...order, despiteReview: true });
    await until(ideaUuid, { state: "shipped", review: "failed" });
  });
});
