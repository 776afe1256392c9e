import { z } from "zod";
import type { Objection } from "../../contract/shipping.ts";
import { clip } from "../../contract/text.ts";
import type { Api } from "./api.ts";
import { withOwnPart } from "./body.ts";
import { type Forge, ForgeError, type PullRequest, type PullRequestDraft } from "./forge.ts";
import { ciFailed } from "./objections.ts";

/** Gitea's limit, which is the lower. */
const MAX_TITLE = 255;

const end = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });

const pull = z.object({
  number: z.number(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.string(),
  body: z.string().nullable(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  head: end,
  base: end,
});

type Pull = z.infer<typeof pull>;

/** GitHub calls a status's result `state`, and Gitea `status`. */
const commitStatus = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string().optional(),
  status: z.string().optional(),
  description: z.string().nullable(),
  target_url: z.string().nullable(),
});

const latestStatuses = z.object({ statuses: z.array(commitStatus).nullish() }).transform((page) => page.statuses ?? []);

function present({ number, html_url: url, state, merged_at, merge_commit_sha, head }: Pull): PullRequest {
  // Before the merge, GitHub's `merge_commit_sha` is a trial merge that is on no branch.
  if (merged_at) return { number, url, state: "merged", head: head.sha, mergeCommit: merge_commit_sha ?? null };
  return { number, url, state: state === "open" ? "open" : "closed", head: head.sha, mergeCommit: null };
}

/** What GitHub's API and Gitea's have in common. */
export abstract class RestForge implements Forge {
  constructor(
    protected readonly api: Api,
    readonly gitEnvironment: Record<string, string>,
  ) {}

  /** Narrows the list of open pull requests towards the draft's, as far as the forge can. */
  protected abstract filterFor(draft: PullRequestDraft, signal: AbortSignal): Promise<Record<string, string>>;

  abstract objections(pullRequest: PullRequest, signal: AbortSignal): Promise<Objection[]>;

  async open(draft: PullRequestDraft, signal: AbortSignal): Promise<PullRequest> {
    const words = { title: clip(draft.title, MAX_TITLE), body: withOwnPart("", draft.body) };
    const query = new URLSearchParams({ state: "open", ...(await this.filterFor(draft, signal)) });
    const findOpen = async (): Promise<Pull[]> =>
      (await this.api.list(`/pulls?${query}`, z.array(pull), signal))
        // A fork may have a branch of the same name.
        .filter(
          ({ head, base }) => head.ref === draft.branch && base.ref === draft.base && head.repo?.id === base.repo?.id,
        )
        .sort((a, b) => a.number - b.number);

    let found = await findOpen();
    if (!found[0]) {
      const created = await this.api
        .write("POST", "/pulls", { ...words, head: draft.branch, base: draft.base }, pull, signal)
        .catch((error: unknown) => (error instanceof ForgeError ? error : Promise.reject(error)));
      // Another daemon may have been first, and a request whose reply was lost may have gone through.
      found = await findOpen();
      if (!found[0]) return created instanceof ForgeError ? Promise.reject(created) : present(created);
    }

    const [first] = found;
    const edit = (number: number, fields: object): Promise<Pull> =>
      this.api.write("PATCH", `/pulls/${number}`, fields, pull, signal);
    // Gitea lets two requests that arrive together both succeed. Every caller keeps the lowest number.
    for (const { number } of found) if (number !== first.number) await edit(number, { state: "closed" });
    const body = withOwnPart(first.body ?? "", draft.body);
    return present(body === first.body ? first : await edit(first.number, { body }));
  }

  async read(number: number, signal: AbortSignal): Promise<PullRequest> {
    return present(await this.api.get(`/pulls/${number}`, pull, signal));
  }

  protected async failedStatuses({ head, url }: PullRequest, signal: AbortSignal): Promise<Objection[]> {
    return (await this.api.list(`/commits/${head}/status`, latestStatuses, signal))
      .filter(({ state, status }) => ["failure", "error"].includes(state ?? status ?? ""))
      .map(({ id, context, description, target_url }) =>
        // Gitea numbers each commit's statuses from 1.
        ciFailed({ id: `status-${head}-${id}`, name: context, report: [description], url: target_url }, url),
      );
  }
}
