import { z } from "zod";
import type { Objection } from "../../contract/shipping.ts";
import { type ApiSettings, isRefusal } from "./api.ts";
import type { PullRequest, PullRequestDraft } from "./forge.ts";
import { changesRequested, ciFailed, type FailedCheck, standingRequests } from "./objections.ts";
import { GITHUB, type Site } from "./remote.ts";
import { RestForge } from "./rest-forge.ts";

/** The next version no longer gives a pull request's merge commit. */
const API_VERSION = "2022-11-28";

/** A run that was cancelled, or waits for approval, says nothing about the code. */
const FAILED = ["failure", "timed_out", "startup_failure"];

const account = z.object({ login: z.string() });

const review = z.object({
  id: z.number(),
  user: account.nullable(),
  state: z.string(),
  body: z.string(),
  html_url: z.string(),
});

const lineComment = z.object({
  pull_request_review_id: z.number().nullable(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  body: z.string(),
});

const run = z.object({ id: z.number(), conclusion: z.string().nullable(), html_url: z.string().nullable() });

const checkRun = run.extend({
  name: z.string(),
  app: z.object({ id: z.number() }).nullable(),
  output: z.object({
    title: z.string().nullable(),
    summary: z.string().nullable(),
    text: z.string().nullable(),
    annotations_count: z.number(),
  }),
});
const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs);

const annotation = z.object({
  path: z.string(),
  start_line: z.number(),
  annotation_level: z.string().nullable(),
  message: z.string().nullable(),
});

const workflowRun = run.extend({
  name: z.string().nullish(),
  path: z.string(),
  workflow_id: z.number(),
  run_attempt: z.number().optional(),
});
const workflowRuns = z.object({ workflow_runs: z.array(workflowRun) }).transform((page) => page.workflow_runs);

/** Each check's last run, if it failed. A workflow that starts again on the same commit leaves its earlier runs listed. */
function lastIfFailed<Run extends z.infer<typeof run>>(runs: Run[], checkOf: (run: Run) => unknown): Run[] {
  const last = new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [checkOf(run), run]));
  return [...last.values()].filter(({ conclusion }) => FAILED.includes(conclusion ?? ""));
}

/** GitHub.com and Enterprise Cloud have their API on a host of its own, and Enterprise Server under a path. */
export function isGitHubCloud(web: string): boolean {
  return web === GITHUB || /^https:\/\/[^/]+\.ghe\.com$/.test(web);
}

export function gitHubApi({ web, repository }: Site): ApiSettings {
  return {
    url: `${isGitHubCloud(web) ? web.replace("//", "//api.") : `${web}/api/v3`}/repos/${repository}`,
    headers: { accept: "application/vnd.github+json", "x-github-api-version": API_VERSION },
    pageSize: { parameter: "per_page", value: 100 },
    scopes:
      "the scope repo or, if it is fine-grained, write access to Contents and Pull requests and read access to Commit statuses and Actions",
  };
}

export class GitHub extends RestForge {
  #mayReadChecks = true;

  protected async filterFor({ branch, base }: PullRequestDraft, signal: AbortSignal): Promise<Record<string, string>> {
    // The remote may still name an earlier owner, for whom the filter would find nothing.
    const { owner } = await this.api.get("", z.object({ owner: account }), signal);
    return { head: `${owner.login}:${branch}`, base };
  }

  async objections(pullRequest: PullRequest, signal: AbortSignal): Promise<Objection[]> {
    return [
      ...(await this.#requestsForChanges(pullRequest, signal)),
      ...(await this.failedStatuses(pullRequest, signal)),
      ...(await this.#failedRuns(pullRequest, signal)).map((check) => ciFailed(check, pullRequest.url)),
    ];
  }

  async #requestsForChanges({ number }: PullRequest, signal: AbortSignal): Promise<Objection[]> {
    const verdicts = (await this.api.list(`/pulls/${number}/reviews`, z.array(review), signal)).flatMap(
      ({ id, user, state, body, html_url: url }) =>
        user && ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].includes(state)
          ? { id, reviewer: user.login, requestsChanges: state === "CHANGES_REQUESTED", body, url }
          : [],
    );
    const requests = [];
    for (const request of standingRequests(verdicts))
      if (await this.#mayWrite(request.reviewer, signal)) requests.push(request);
    if (requests.length === 0) return [];
    const comments = await this.api.list(`/pulls/${number}/comments`, z.array(lineComment), signal);
    return requests.map((request) =>
      changesRequested(
        request,
        comments
          .filter(({ pull_request_review_id }) => pull_request_review_id === request.id)
          .map(({ path, line, original_line, body }) => ({ path, line: line ?? original_line, body })),
      ),
    );
  }

  /** Anyone can review in a public repository. A review's `author_association` does not say what its author may do. */
  async #mayWrite(login: string, signal: AbortSignal): Promise<boolean> {
    try {
      const path = `/collaborators/${encodeURIComponent(login)}/permission`;
      const { permission } = await this.api.get(path, z.object({ permission: z.string() }), signal);
      return permission === "admin" || permission === "write";
    } catch (error) {
      if (isRefusal(error, 404)) return false;
      throw error;
    }
  }

  /** A fine-grained token may be refused the checks. It can still read the runs of GitHub's own workflows. */
  async #failedRuns({ head }: PullRequest, signal: AbortSignal): Promise<FailedCheck[]> {
    try {
      if (this.#mayReadChecks) return await this.#failedCheckRuns(head, signal);
    } catch (error) {
      if (!isRefusal(error, 403)) throw error;
    }
    const runs = await this.api.list(`/actions/runs?head_sha=${head}`, workflowRuns, signal);
    this.#mayReadChecks = false;
    return lastIfFailed(runs, (run) => run.workflow_id).map(({ id, run_attempt = 1, name, path, html_url: url }) => ({
      id: `workflow-${id}-${run_attempt}`,
      name: name ?? path,
      report: [`The workflow ${path} failed.`],
      url,
    }));
  }

  async #failedCheckRuns(head: string, signal: AbortSignal): Promise<FailedCheck[]> {
    const runs = await this.api.list(`/commits/${head}/check-runs`, checkRuns, signal);
    const failed: FailedCheck[] = [];
    for (const { id, name, output, html_url: url } of lastIfFailed(runs, ({ app, name }) => `${app?.id} ${name}`)) {
      const { title, summary, text, annotations_count } = output;
      const notes = annotations_count
        ? await this.api.list(`/check-runs/${id}/annotations`, z.array(annotation), signal)
        : [];
      const annotations = notes
        .filter(({ annotation_level }) => annotation_level === "failure")
        .map(({ path, start_line, message }) => ({ path, line: start_line, body: message ?? "" }));
      failed.push({ id: `check-${id}`, name, report: [title, summary, text], annotations, url });
    }
    return failed;
  }
}
