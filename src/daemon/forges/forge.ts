import type { Objection } from "../../contract/shipping.ts";

/** What the daemon needs of a service that hosts pull requests. */

export interface PullRequestDraft {
  /** The branch with the work, which has been pushed to the same repository. */
  branch: string;
  base: string;
  title: string;
  /** Markdown. */
  body: string;
}

export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  /** The last commit of its branch, as it was at the merge if it is merged. */
  head: string;
  /** The commit on the base that has its work, once it is merged. */
  mergeCommit: string | null;
}

export interface Forge {
  /**
   * The branch's open pull request into `base`. It is opened only if there is none. One that is there gets the draft's
   * body, and keeps its title and whatever people have written around that body.
   */
  open(draft: PullRequestDraft, signal: AbortSignal): Promise<PullRequest>;
  read(number: number, signal: AbortSignal): Promise<PullRequest>;
  /** Each reviewer's standing request for changes, and each CI check whose last run on `head` failed. */
  objections(pullRequest: PullRequest, signal: AbortSignal): Promise<Objection[]>;
  /** Variables with which git signs in to this forge over HTTP. They keep the token off the command line. */
  gitEnvironment: Record<string, string>;
}

/** The forge refused, or has no token here. The message names the cause and the remedy, and never the token. */
export class ForgeError extends Error {}
