import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createTeam, type Team } from "../clients/support/team.ts";
import { type ServerProcess, startChorus } from "../support/server-process.ts";
import { QUICKLY } from "../system/daemon/machine.ts";
import { contextOf, openShop, SHOP } from "../system/daemon/shop.ts";
import { type Gitea, startGitea } from "./gitea.ts";
import { serve } from "./loopback.ts";

let gitea: Gitea;
let server: ServerProcess;
let team: Team;

beforeAll(async () => {
  gitea = await startGitea();
  server = await startChorus();
  team = await createTeam(server);
});
afterAll(() => Promise.all([server?.stop(), gitea?.stop()]));

/** Stands before Gitea, and can leave the daemon waiting at its request to open a pull request. */
async function startProxy() {
  let hold: { what: "request" | "reply"; reached: () => void } | undefined;
  const url = await serve((incoming, response) => {
    const { method, headers } = incoming;
    const held = method === "POST" && incoming.url.endsWith("/pulls") ? hold : undefined;
    if (held) hold = undefined;
    if (held?.what === "request") return held.reached();
    const forwarded = request(gitea.url + incoming.url, { method, headers }, (reply) =>
      held ? held.reached() : reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  const holdNext = (what: "request" | "reply") =>
    new Promise<void>((reached) => {
      hold = { what, reached };
    });
  return { url, holdNext };
}

/** An idea that is ready to ship, in a clone whose only credential for its private remote is the daemon's token. */
async function readyToShip({ files = SHOP, args = [] as string[] } = {}) {
  const { api } = team.lead;
  const [shop, repository, proxy] = [await openShop(team, files), await gitea.repository(), await startProxy()];
  shop.git("push", repository.signedIn, "main");
  shop.git("remote", "add", "origin", repository.remote.replace(gitea.url, proxy.url));
  const daemons: ReturnType<typeof shop.daemon>[] = [];
  const startDaemon = (env: object = { GITEA_TOKEN: gitea.token }) => daemons.push(shop.daemon({ env, args }));
  const { ideaUuid, tasks, start } = await shop.idea("Discounts", { "Add a discount": [] });
  const delivery = () => api.getIdeaDelivery({ ideaUuid });
  async function until(expected: object) {
    await expect.poll(delivery, { ...QUICKLY, interval: 100 }).toMatchObject(expected);
    return delivery();
  }

  startDaemon();
  await start();
  await shop.build("Add a discount", { "discount.js": "module.exports = 5;\n" });
  const { head, branch } = await until({ state: "ready" });
  return {
    ...{ shop, repository, proxy, daemons, startDaemon, ideaUuid, head, branch, until },
    task: await shop.read(tasks["Add a discount"]),
    kill: () => daemons.at(-1).end("SIGKILL"),
    ship: () => api.shipIdea({ ideaUuid, how: "pull_request", head }),
    pulls: () => repository.owner("GET", "/pulls?state=all"),
    fileOn: async (ref: string, path: string) =>
      atob((await repository.owner("GET", `/contents/${path}?ref=${ref}`)).content),
  };
}

test("a pull request opens once across two kills, takes fixes for a review and for CI, and ships by a squash", async () => {
  const { api } = team.lead;
  const way = await readyToShip();
  const { shop, repository, proxy, ideaUuid, until } = way;
  const base = shop.git("rev-parse", "main");

  const pushed = proxy.holdNext("request");
  await way.ship();
  await pushed;
  await way.kill();
  expect(await way.pulls()).toEqual([]);
  const opened = proxy.holdNext("reply");
  way.startDaemon();
  await opened;
  await way.kill();
  expect(await way.pulls()).toHaveLength(1);
  await until({ state: "shipping", pullRequestUrl: null });
  way.startDaemon();
  const { pullRequestUrl } = await until({ state: "pull_request", problem: null });
  const pulls = await way.pulls();
  expect(pulls).toMatchObject([
    {
      html_url: pullRequestUrl,
      title: expect.stringMatching(/^\w+-1: Discounts$/),
      head: { ref: way.branch, sha: way.head },
      base: { ref: "main" },
    },
  ]);
  const { body } = pulls[0];
  expect(body).toContain(`- [x] ${way.task.acceptanceCriteriaItems[0].description}`);
  expect(body).toMatch(/## Checks\n.*test.*passed.*## Review of the whole change\n\nPASS.*Verdict: PASS, by builder/s);
  expect(await shop.inbox()).toEqual([]);

  /** One call turns the Inbox's item into a task, and its commit reaches the pull request. */
  async function fix(words: string[], discount: string): Promise<string> {
    await expect.poll(shop.inbox).toMatchObject([{ kind: "fix_pull_request", entityUuid: ideaUuid }]);
    const { task } = await api.fixIdea({ ideaUuid });
    expect(await shop.inbox()).toEqual([]);
    const run = await shop.build(task.title, { "discount.js": discount });
    for (const word of words) expect(contextOf(run).task.description).toContain(word);
    const { mergedCommit } = await shop.until(task.uuid);
    await until({ state: "pull_request", head: mergedCommit, pullRequestUrl, objections: [] });
    await expect
      .poll(way.pulls)
      .toMatchObject([{ head: { sha: mergedCommit }, body: expect.stringContaining(task.title) }]);
    expect([await way.fileOn(mergedCommit, "discount.js"), await shop.inbox()]).toEqual([discount, []]);
    return mergedCommit;
  }

  const comments = [{ path: "discount.js", new_position: 1, body: "Make it 7." }];
  await repository.reviewer("POST", "/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Too mean.", comments });
  const reviewed = await fix(["Too mean.", "discount.js:1: Make it 7."], "module.exports = 7;\n");
  await repository.owner("POST", `/statuses/${reviewed}`, {
    context: "lint",
    state: "failure",
    description: "Use strict.",
  });
  const strict = '"use strict";\nmodule.exports = 7;\n';
  const last = await fix(["lint", "Use strict."], strict);

  await repository.squash(1, { MergeMessageField: "With no trailer.", delete_branch_after_merge: true });
  await until({ state: "shipped", head: last, pullRequestUrl });
  expect([await way.fileOn("main", "discount.js"), await shop.inbox()]).toEqual([strict, []]);
  expect([shop.git("rev-parse", "main"), (await way.pulls()).length]).toEqual([base, 1]);

  const { runs, repository: checkout } = shop.machine;
  expect(new Set(runs.map(({ env }) => env.CHORUS_JOB))).toEqual(new Set(["build", "review"]));
  const seen = [
    JSON.stringify([runs, await api.getIdeaShipment({ ideaUuid })]),
    readFileSync(join(checkout, ".git/config"), "utf8"),
    ...[server, ...way.daemons].map((program) => program.output()),
  ];
  expect(seen.filter((text) => text.includes(gitea.token))).toEqual([]);
});

test("without a token nothing is pushed, and a closed pull request returns the idea to ready", async () => {
  const way = await readyToShip();
  const { shop, repository, until } = way;
  await way.kill();
  way.startDaemon({});
  await way.ship();
  await until({ state: "ready", problem: expect.stringContaining("Start it with GITEA_TOKEN set.") });
  expect(await repository.owner("GET", "/branches")).toMatchObject([{ name: "main" }]);
  await way.kill();
  way.startDaemon();
  await way.ship();
  await until({ state: "pull_request" });

  await repository.owner("PATCH", "/pulls/1", { state: "closed" });
  await until({
    state: "ready",
    pullRequestUrl: null,
    problem: expect.stringContaining("closed without being merged"),
  });
  expect(await shop.inbox()).toMatchObject([{ kind: "ready_to_ship", entityUuid: way.ideaUuid }]);
  await way.ship();
  await until({ state: "pull_request", pullRequestUrl: expect.stringMatching(/\/pulls\/2$/) });
});

test("a pull request that is merged while its killed daemon is away is not opened again", async () => {
  const way = await readyToShip();
  const opened = way.proxy.holdNext("reply");
  await way.ship();
  await opened;
  await way.kill();
  await way.repository.squash(1, { MergeMessageField: "With no trailer.", delete_branch_after_merge: true });
  way.startDaemon();
  await way.until({ state: "shipped" });
  expect(await way.pulls()).toMatchObject([{ number: 1, merged: true }]);
});

test("at --allow all, neither setup, a check nor a client gets the token", async () => {
  const printToken = `node -p "'token is ' + typeof process.env.GITEA_TOKEN"`;
  const settings = `setup: ${printToken} > node_modules\nchecks:\n  setup: /bin/cat node_modules\n  check: ${printToken}\n`;
  const { shop, task } = await readyToShip({ files: { ...SHOP, "chorus.yaml": settings }, args: ["--allow", "all"] });
  expect(await shop.rounds(task.uuid)).toMatchObject([{ checks: Array(2).fill({ output: "token is undefined" }) }]);
  expect(JSON.stringify(shop.machine.runs)).not.toContain(gitea.token);
});

test("a fix that misses the squash gets a second pull request, which does not conflict with the first", async () => {
  const { api } = team.lead;
  const way = await readyToShip();
  const { shop, repository, ideaUuid, until } = way;
  await way.ship();
  await until({ state: "pull_request" });
  await repository.reviewer("POST", "/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Too mean." });
  await until({ objections: [{ text: "Too mean." }] });
  const { task } = await api.fixIdea({ ideaUuid });
  await repository.squash(1, { MergeMessageField: "With no trailer.", delete_branch_after_merge: true });
  await shop.build(task.title, { "discount.js": "module.exports = 7;\n" });

  await api.shipIdea({ ideaUuid, how: "pull_request", head: (await until({ state: "ready" })).head });
  await until({ state: "pull_request", pullRequestUrl: expect.stringMatching(/\/pulls\/2$/) });
  await repository.squash(2);
  await until({ state: "shipped" });
  expect(await way.fileOn("main", "discount.js")).toBe("module.exports = 7;\n");
});

test("a token that stops working shows on the idea, until the daemon has a good one", async () => {
  const way = await readyToShip();
  await way.ship();
  await way.until({ state: "pull_request" });
  await way.kill();
  way.startDaemon({ GITEA_TOKEN: "0".repeat(40) });
  await way.until({ state: "pull_request", problem: expect.stringContaining("Renew the token from GITEA_TOKEN") });
  await way.kill();
  way.startDaemon();
  await way.until({ state: "pull_request", problem: null });
});
