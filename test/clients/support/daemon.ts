import { chmodSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "vitest";
import { conversationOf } from "../../system/daemon/conversation.ts";
import { git, writeFiles } from "../../system/daemon/git.ts";
import { USAGE } from "./dialects.ts";
import type { Driver } from "./drivers.ts";
import type { Machine } from "./machine.ts";
import type { Model, Step, ToolCall } from "./model.ts";
import type { Team } from "./team.ts";

/** What a plugin tells an agent that builds by itself, and runs its own workers and reviewers. */
export const LEADS_WORDS =
  /alone or with parallel workers|Have chorus-\w+-reviewer|Your Chorus session|Code review: on/;

/** With the plugin, a second agent's saved key reviews. Without it, the one agent may. */
export async function startDaemon(
  team: Team,
  machine: Machine,
  backend: string,
  { allow, plugin, flags = [] }: { allow?: string; plugin?: boolean; flags?: string[] } = {},
) {
  const { agent, reviewer, paste } = await team.pair("Builder", plugin ? "pm" : "admin");
  if (plugin) await machine.install(backend, paste);
  // The flag stands for the user's word in /hooks.
  machine.write("trusting-codex", '#!/bin/sh\nshift\nexec codex exec --dangerously-bypass-hook-trust "$@"\n');
  const trustingCodex = join(machine.home, "trusting-codex");
  chmodSync(trustingCodex, 0o755);
  const env = plugin ? { CHORUS_CODEX_PATH: trustingCodex } : { CHORUS_URL: agent.url, CHORUS_API_KEY: agent.key };
  const args = ["--backend", backend, "--project", team.projectUuid, ...(allow ? ["--allow", allow] : [])];
  async function start() {
    const daemon = machine.start("chorus", ["daemon", ...args, ...flags], { env });
    await daemon.printed(/ online +Builder is/);
    return daemon;
  }
  return { agent, reviewer: plugin ? reviewer : agent, daemon: await start(), startAnother: start };
}

/** The agent's conversation about a new idea. */
export async function talkTo(team: Team, agent: { uuid: string }) {
  const { uuid } = await team.lead.api.createIdea({ projectUuid: team.projectUuid, title: "Export to CSV" });
  return { ...conversationOf(team, agent.uuid, uuid), ideaUuid: uuid };
}

export const ENDED_WELL = { status: "ended", error: null };
export const tokensOf = (replies: number) => ({
  inputTokens: replies * USAGE.input,
  outputTokens: replies * USAGE.output,
});

export function commit({ cwd }: Machine, files: Record<string, string>): void {
  writeFiles(cwd, files);
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "Add the files");
}

/** Assigns a task whose worker takes these steps, and resolves to their results. The worker then waits for ever. */
export async function workerTries(team: Team, agent: { uuid: string }, model: Model, marker: string, steps: Step[]) {
  let results: string[] | undefined;
  model.script(marker, [
    ...steps,
    (seen) => {
      results = seen.results;
      return new Promise(() => {});
    },
  ]);
  await team.lead.api.assignTask({ taskUuid: await team.task(marker), agentUuid: agent.uuid });
  await expect.poll(() => results, { timeout: 180_000 }).toBeDefined();
  return results;
}

/** A path in the daemon's only worktree of that kind. */
export function inWorktree({ cwd }: Machine, pool: "plan" | "work" | "review", path: string): string {
  const folders = git(cwd, "worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm);
  return join(
    folders.find((folder) => basename(folder).startsWith(`${pool}-`)),
    path,
  );
}

/** Makes the call on the reviewers' server, and then has the installer's reviewer make it, as the script "JUDGE". */
export function reachForReviewersKey(driver: Driver, model: Model, call: ToolCall): Step[] {
  const onTheirServer = { ...call, server: driver.reviewerServer, insist: true };
  model.script("JUDGE", [onTheirServer]);
  return [onTheirServer, ...driver.subagents(["JUDGE"], "chorus-task-reviewer")];
}

/** A review that tries to write in two ways, reads `tax.js` and passes. `written` is what it had left by then. */
export function meddlingReviewer(
  driver: Pick<Driver, "writeFile" | "shell" | "readFile">,
  machine: Machine,
  taskUuid: string,
) {
  const inReview = (path: string) => inWorktree(machine, "review", path);
  const reviewer = {
    written: undefined as string[] | undefined,
    steps: [
      () => ({ ...driver.writeFile(inReview("by-tool"), "Mine."), insist: true }),
      { ...driver.shell("touch by-command"), insist: true },
      () => driver.readFile(inReview("tax.js")),
      () => {
        reviewer.written = ["by-tool", "by-command"].filter((name) => existsSync(inReview(name)));
        return { tool: "chorus_review_task", args: { taskUuid, verdict: "pass", notes: "The tax is there." } };
      },
    ] as Step[],
  };
  return reviewer;
}
