import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitPath } from "../../test/support/programs.ts";
import { scratchDir } from "../../test/support/scratch.ts";
import { git, scratchRepository, writeFiles } from "../../test/system/daemon/git.ts";
import { type Workplace, Workplaces } from "./workplaces.ts";

const NEVER = new AbortController().signal;

async function scene(files?: Record<string, string>, below = "") {
  const [repository, home] = [scratchRepository(files), scratchDir("chorus")];
  const workplaces = await Workplaces.of(join(repository, below), home);
  const conversation = { uuid: randomUUID(), title: "Export to CSV" };
  const errors: unknown[] = [];
  return {
    repository,
    workplaces,
    conversation,
    enter: () => workplaces.enter(conversation, NEVER),
    async tidy() {
      const removed: string[] = [];
      await workplaces.tidy(NEVER, { onRemoved: (branch) => removed.push(branch), onError: (e) => errors.push(e) });
      expect(errors).toEqual([]);
      return removed;
    },
  };
}

async function submit(place: Workplace, taskUuid: string, files: Record<string, string> = {}) {
  writeFiles(place.cwd, files);
  return (await place.worktree.submit({ taskUuid, subject: taskUuid, author: "builder" })).change;
}

const filesIn = (diff: string) => [...diff.matchAll(/^diff --git a\/.* b\/(.*)$/gm)].map(([, name]) => name);
const linesIn = (diff: string) => diff.split("\n").filter((line) => /^[+-](?![+-])/.test(line));

describe.skipIf(!gitPath)("a task's change", { timeout: 60_000 }, () => {
  test("is its own over all its rounds and turns, without the tasks in between", async () => {
    const { enter } = await scene();
    const first = await enter();
    await submit(first, "A", { "a.txt": "wrong\n" });
    expect(filesIn((await submit(first, "B", { "b.txt": "b\n" })).diff)).toEqual(["b.txt"]);
    await first.leave();

    const second = await enter();
    const { commit, diff } = await submit(second, "A", { "a.txt": "right\n" });
    expect([filesIn(diff), linesIn(diff)]).toEqual([["a.txt"], ["+right"]]);
    expect(git(second.cwd, "log", "-1", "--format=%H %an: %s")).toBe(`${commit} builder (Chorus): A`);
    expect(await submit(second, "A")).toEqual({ commit, diff });
    expect(await submit(second, "C")).toBeUndefined();
  });

  test("is shown step by step where another task changed the same file in between", async () => {
    const place = await (await scene()).enter();
    await submit(place, "A", { "a.txt": "a1\n" });
    await submit(place, "B", { "a.txt": "a1\nb\n" });
    expect(linesIn((await submit(place, "A", { "a.txt": "a1\nb\na2\n" })).diff)).toEqual(["+a1", "+a2"]);
  });

  test.for(["merge", "rebase"])("leaves out what a %s brought in from the repository's branch", async (command) => {
    const { repository, enter } = await scene();
    const place = await enter();
    await submit(place, "A", { "a.txt": "a\n" });
    writeFiles(repository, { "README.md": "Somebody else's\n" });
    git(repository, "commit", "-am", "Upstream");
    git(place.cwd, command, "main");
    expect(filesIn((await submit(place, "B", { "b.txt": "b\n" })).diff)).toEqual(["b.txt"]);
    expect(linesIn((await submit(place, "A", { "a.txt": "a2\n" })).diff)).toEqual(["+a2"]);
  });

  test("includes the agent's own commits, and what a refused submission committed", async () => {
    const place = await (await scene()).enter();
    writeFiles(place.cwd, { "refused.txt": "x\n" });
    await (await place.worktree.submit({ taskUuid: "A", subject: "A", author: "builder" })).undo();
    writeFiles(place.cwd, { "own.txt": "x\n" });
    git(place.cwd, "add", ".");
    git(place.cwd, "commit", "-m", "Mine");
    expect(filesIn((await submit(place, "B", { "loose.txt": "x\n" })).diff)).toEqual([
      "loose.txt",
      "own.txt",
      "refused.txt",
    ]);
  });

  test("holds deletions, renames and odd names, leaves out ignored files, and cannot be hidden as binary", async () => {
    const place = await (await scene({ ".gitignore": "*.log\n", gone: "1\n", old: "2\n", turned: "3\n" })).enter();
    for (const name of ["gone", "turned"]) rmSync(join(place.cwd, name));
    renameSync(join(place.cwd, "old"), join(place.cwd, "new"));
    const written = { "--help": "4\n", "中 $(x)*": "5\n", "turned/in": "6\n", "x.log": "7\n" };
    const { diff } = await submit(place, "A", { ...written, ".gitattributes": "* -diff\n" });
    expect(linesIn(diff).sort()).toEqual(["+* -diff", "+4", "+5", "+6", "-1", "-3"]);
    expect(diff).toContain("rename to new");
    expect(git(place.cwd, "status", "--porcelain")).toBe("");
  });

  test("is committed without running any hook, filter or configuration that the agent wrote", async () => {
    const { repository, enter } = await scene();
    const proof = join(scratchDir("proof"), "ran");
    const settings = {
      "core.hooksPath": ".husky",
      "core.fsmonitor": "./run",
      "filter.tidy.clean": "./run",
      "filter.tidy.required": "true",
      "diff.tidy.textconv": "./run",
      "diff.external": "./run",
      "gpg.program": "./run",
      "commit.gpgSign": "true",
    };
    const place = await enter();
    const nested = join(place.cwd, "nested");
    renameSync(scratchRepository({ file: "1\n", ".gitattributes": "* filter=own\n" }), nested);
    git(place.cwd, "add", "nested");
    git(nested, "config", "filter.own.clean", join(place.cwd, "run"));
    await place.leave();
    for (const [key, value] of Object.entries(settings)) git(repository, "config", key, value);

    const again = await enter();
    const script = `#!/bin/sh\necho "$0" >> '${proof}'\n`;
    const hooks = ["pre-commit", "post-commit", "reference-transaction", "post-index-change", "post-checkout"];
    writeFiles(
      again.cwd,
      Object.fromEntries(["run", ...hooks.map((h) => `.husky/${h}`)].map((n) => [n, script])),
      0o755,
    );
    const planted = { ".gitattributes": "* filter=tidy diff=tidy\n", "nested/file": "2\n", "work.txt": "work\n" };
    const { commit, diff } = await submit(again, "A", { ...planted, ".git": `gitdir: ${nested}/.git\n` });
    await again.leave();

    expect(existsSync(proof) && readFileSync(proof, "utf8")).toBe(false);
    expect(linesIn(diff)).toContain("+work");
    expect(git(repository, "rev-parse", again.worktree.branch)).toBe(commit);
    // The trap was real.
    git(nested, "status");
    expect(existsSync(proof)).toBe(true);
  });
});

describe.skipIf(!gitPath)("a worktree", { timeout: 60_000 }, () => {
  test.for([
    ["a new file", { "new.txt": "x" }],
    ["a changed file", { "README.md": "x" }],
    ["only an ignored file", { "plan.log": "x" }],
  ] as const)("with %s is kept", async ([, files]) => {
    const { enter, tidy } = await scene({ "README.md": "#\n", ".gitignore": "*.log\n" });
    const place = await enter();
    writeFiles(place.cwd, files);
    await place.leave();
    expect(await tidy()).toEqual([]);
    expect(readFileSync(join(place.cwd, Object.keys(files)[0]), "utf8")).toBe("x");
  });

  test("goes only when it is idle, clean and merged into a branch, and comes back at the repository's HEAD", async () => {
    const { repository, enter, tidy } = await scene();
    const place = await enter();
    expect(await tidy()).toEqual([]);
    await submit(place, "A", { "a.txt": "a\n" });
    await place.leave();
    const { branch } = place.worktree;
    git(repository, "checkout", "--detach", branch);
    expect(await tidy()).toEqual([]);
    git(repository, "checkout", "main");
    expect(await tidy()).toEqual([]);

    git(repository, "merge", "--no-ff", branch);
    writeFiles(place.cwd, { "late.txt": "x" });
    expect(await tidy()).toEqual([]);
    rmSync(join(place.cwd, "late.txt"));
    expect(await tidy()).toEqual([branch]);
    expect([existsSync(place.cwd), git(repository, "branch")]).toEqual([false, "* main"]);
    expect(await (await enter()).worktree.head()).toBe(git(repository, "rev-parse", "main"));
  });

  test("keeps its name when the title changes, and is restored from its branch when its folder is deleted", async () => {
    const { enter, conversation } = await scene({ "web/index.html": "<p>\n" }, "web");
    const place = await enter();
    expect(place.cwd).toMatch(/export-to-csv-\w{8}.web$/);
    await submit(place, "A", { "a.txt": "a\n" });
    await place.leave();
    rmSync(place.worktree.folder, { recursive: true });
    conversation.title = "Another";

    const again = await enter();
    expect(again.cwd).toBe(place.cwd);
    expect(filesIn((await submit(again, "A")).diff)).toEqual(["web/a.txt"]);
  });

  test("is entered by one turn at a time", async () => {
    const { enter, workplaces, conversation } = await scene();
    const place = await enter();
    await expect(workplaces.enter(conversation, AbortSignal.timeout(300))).rejects.toThrow(/abort/);
    const waiting = enter();
    await place.leave();
    expect(existsSync((await waiting).cwd)).toBe(true);
  });

  test("needs a first commit, and the refusal says how to make one", async () => {
    const folder = scratchDir("empty");
    git(folder, "init");
    await expect(Workplaces.of(folder, scratchDir("chorus"))).rejects.toThrow(/git commit --allow-empty/);
  });
});
