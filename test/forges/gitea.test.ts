import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findForge } from "../../src/daemon/forges/find-forge.ts";
import { gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { git, scratchRepository, writeFiles } from "../system/daemon/git.ts";
import { type Gitea, startGitea } from "./gitea.ts";

const { signal } = new AbortController();
const DRAFT = { branch: "chorus/idea-导出-1", base: "main", title: "导".repeat(255), body: "- [x] It exports. 🎉" };

let gitea: Gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

async function withBranch() {
  const [repository, clone] = [await gitea.repository(), scratchRepository()];
  function push(branch: string, text: string) {
    writeFiles(clone, { "export.js": text });
    git(clone, "add", ".");
    git(clone, "commit", "--allow-empty", "-m", "Export");
    git(clone, "push", repository.signedIn, `HEAD:refs/heads/${branch}`);
    return git(clone, "rev-parse", "HEAD");
  }
  git(clone, "push", repository.signedIn, "main");
  const head = push(DRAFT.branch, "one\ntwo\n");
  // Gitea learns of a push in the background.
  await expect.poll(() => repository.owner("GET", "/branches")).toHaveLength(2);
  const forge = await findForge(repository.remote, { GITEA_TOKEN: gitea.token }, signal);
  return { ...repository, clone, push, head, forge };
}

test("callers that race get one pull request, which is found again on a later page and takes a long body intact", async () => {
  const { forge, owner, head, push } = await withBranch();
  const opened = await Promise.all([1, 2, 3, 4].map(() => forge.open(DRAFT, signal)));
  expect(opened).toEqual(Array(4).fill({ number: 1, url: opened[0].url, state: "open", head, mergeCommit: null }));
  expect(await owner("GET", "/pulls?state=open")).toMatchObject([
    { number: 1, title: expect.stringMatching(/^导+…$/), body: expect.stringContaining(DRAFT.body) },
  ]);

  for (const branch of ["a", "b", "c"]) {
    push(branch, branch);
    await expect.poll(() => forge.open({ ...DRAFT, branch }, signal)).toMatchObject({ state: "open" });
  }
  const long = { ...DRAFT, body: "🎉导a".repeat(30_000) };
  expect(await forge.open(long, signal)).toMatchObject({ number: 1 });
  const characters = [...(await owner("GET", "/pulls/1")).body];
  expect([characters.length, characters.includes("\uFFFD")]).toEqual([65_536, false]);
});

test("a closed pull request reads as closed, and the branch can have another, also under a new name", async () => {
  const { forge, owner, name } = await withBranch();
  await forge.open(DRAFT, signal);
  await owner("PATCH", "/pulls/1", { state: "closed" });
  await owner("PATCH", "", { name: `${name}-renamed` });
  expect(await forge.read(1, signal)).toMatchObject({ state: "closed", mergeCommit: null });
  expect(await forge.open(DRAFT, signal)).toMatchObject({ number: 2, state: "open" });
});

test.for([false, true])(
  "a squash gives its commit and the head that was merged (branch deleted: %s)",
  async (deleted) => {
    const { forge, owner, squash, head, push } = await withBranch();
    await forge.open(DRAFT, signal);
    await squash(1, { delete_branch_after_merge: deleted });
    if (!deleted) {
      const later = push(DRAFT.branch, "too late\n");
      await expect.poll(async () => (await owner("GET", "/pulls/1")).head.sha).toBe(later);
    }
    const [{ sha: mergeCommit }] = await owner("GET", "/commits?sha=main");
    expect(await forge.read(1, signal)).toMatchObject({ state: "merged", head, mergeCommit });
  },
);

test("a request for changes stands, with its comments on lines, until it is replaced or dismissed", async () => {
  const { forge, owner, reviewer } = await withBranch();
  const pullRequest = await forge.open(DRAFT, signal);
  const review = (event: string, body: string, comments = []) =>
    reviewer("POST", "/pulls/1/reviews", { event, body, comments });
  const objections = () => forge.objections(pullRequest, signal);
  expect(await objections()).toEqual([]);

  for (const body of ["Looking.", "Still looking.", "Nearly done."]) await review("COMMENT", body);
  const first = await review("REQUEST_CHANGES", "Not yet.", [{ path: "export.js", new_position: 2, body: "Why two?" }]);
  await review("COMMENT", "Any news?");
  const text = "Not yet.\n\nexport.js:2: Why two?";
  expect(await objections()).toEqual([
    { id: `review-${first.id}`, kind: "changes_requested", source: "reviewer", text, url: first.html_url },
  ]);
  await review("APPROVED", "Good.");
  expect(await objections()).toEqual([]);
  const second = await review("REQUEST_CHANGES", "One more thing.");
  expect(await objections()).toMatchObject([{ id: `review-${second.id}`, text: "One more thing." }]);
  await owner("POST", `/pulls/1/reviews/${second.id}/dismissals`, { message: "Later." });
  expect(await objections()).toEqual([]);
});

test("a check objects while its last status is a failure, and each failure has its own id", async () => {
  const { forge, owner, head } = await withBranch();
  const pullRequest = await forge.open(DRAFT, signal);
  const report = (context: string, state: string, target_url = "") =>
    owner("POST", `/statuses/${head}`, { context, state, target_url, description: `It is ${state}.` });
  const objections = () => forge.objections(pullRequest, signal);

  await report("test", "failure", "/owner/shop/actions/runs/1");
  for (const context of ["a", "b", "c", "d"]) await report(context, "success");
  const [first, ...others] = await objections();
  const url = `${gitea.url}/owner/shop/actions/runs/1`;
  expect([first, others]).toMatchObject([{ kind: "ci_failed", source: "test", text: "It is failure.", url }, []]);
  await report("test", "pending");
  expect(await objections()).toEqual([]);
  await report("test", "error", "javascript:alert(1)");
  const [second] = await objections();
  expect([second.id === first.id, second.url]).toEqual([false, null]);
});

test("git pushes with the token, and the user's credential store never gets it", async () => {
  const { forge, clone, remote, owner, head } = await withBranch();
  const home = scratchDir("home");
  writeFiles(home, { ".gitconfig": "[credential]\nhelper = store\n" });
  const env = { HOME: home, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
  const push = (more: object) =>
    promisify(execFile)(gitPath, ["push", remote, "HEAD:refs/heads/new"], { cwd: clone, env: { ...env, ...more } });
  await expect(push({})).rejects.toThrow("could not read Username");
  await push(forge.gitEnvironment);
  await expect.poll(() => owner("GET", "/branches/new")).toMatchObject({ commit: { id: head } });
  expect(existsSync(join(home, ".git-credentials"))).toBe(false);
});

test("a missing, wrong or weak token, and a missing branch, are each refused with the remedy", async () => {
  const { remote, forge } = await withBranch();
  const openWith = async (env: Record<string, string>) => (await findForge(remote, env, signal)).open(DRAFT, signal);
  await expect(openWith({})).rejects.toThrow("Start it with GITEA_TOKEN set.");
  await expect(openWith({ GITEA_TOKEN: "0".repeat(40) })).rejects.toThrow("Renew the token from GITEA_TOKEN");
  const FORGEJO_TOKEN = await gitea.tokenOf("owner", "read:repository");
  await expect(openWith({ FORGEJO_TOKEN })).rejects.toThrow("FORGEJO_TOKEN needs the scope write:repository");
  await expect(forge.open({ ...DRAFT, base: "gone" }, signal)).rejects.toThrow("both branches are there");
});
