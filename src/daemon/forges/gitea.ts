import { z } from "zod";
import type { Objection } from "../../contract/shipping.ts";
import type { ApiSettings } from "./api.ts";
import type { PullRequest, PullRequestDraft } from "./forge.ts";
import { changesRequested, standingRequests } from "./objections.ts";
import type { Site } from "./remote.ts";
import { RestForge } from "./rest-forge.ts";

const review = z.object({
  id: z.number(),
  user: z.object({ login: z.string() }).nullish(),
  state: z.string(),
  dismissed: z.boolean(),
  body: z.string(),
  html_url: z.string(),
});

/** `position` is the line in the new file. It is 0 for a removed line, which has `original_position`. */
const lineComment = z
  .object({ path: z.string(), position: z.number(), original_position: z.number(), body: z.string() })
  .transform(({ path, position, original_position, body }) => ({ path, line: position || original_position, body }));

const refs = z.array(z.object({ object: z.object({ sha: z.string() }) }));

export function giteaApi({ web, repository }: Site): ApiSettings {
  return {
    url: `${web}/api/v1/repos/${repository}`,
    headers: {},
    pageSize: { parameter: "limit", value: 50 },
    scopes: "the scope write:repository, and a user who may write to the repository",
  };
}

/** Gitea, and Forgejo, which has the same API. */
export class Gitea extends RestForge {
  protected async filterFor({ base }: PullRequestDraft): Promise<Record<string, string>> {
    // A duplicate that is closed between two pages must not push the original out of sight.
    return { base_branch: base, sort: "oldest" };
  }

  override async read(number: number, signal: AbortSignal): Promise<PullRequest> {
    const pullRequest = await super.read(number, signal);
    if (pullRequest.state !== "merged") return pullRequest;
    // Gitea gives the branch's tip of today, which may have moved since. The pull request's own ref stops at the merge.
    const [atMerge] = await this.api.get(`/git/refs/pull/${number}/head`, refs, signal);
    return { ...pullRequest, head: atMerge?.object.sha ?? pullRequest.head };
  }

  async objections(pullRequest: PullRequest, signal: AbortSignal): Promise<Objection[]> {
    const path = `/pulls/${pullRequest.number}/reviews`;
    const verdicts = (await this.api.list(path, z.array(review), signal)).flatMap(
      ({ id, user, state, dismissed, body, html_url: url }) =>
        user && ["APPROVED", "REQUEST_CHANGES"].includes(state)
          ? { id, reviewer: user.login, requestsChanges: state === "REQUEST_CHANGES" && !dismissed, body, url }
          : [],
    );
    const objections: Objection[] = [];
    for (const request of standingRequests(verdicts)) {
      const comments = await this.api.get(`${path}/${request.id}/comments`, z.array(lineComment), signal);
      objections.push(changesRequested(request, comments));
    }
    return [...objections, ...(await this.failedStatuses(pullRequest, signal))];
  }
}
