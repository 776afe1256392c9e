import type { Subject } from "../../contract/events.ts";
import type { BranchNews, FollowedPullRequest, Objection } from "../../contract/shipping.ts";
import { touch } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { NO_ORDER } from "../../db/delivery-tables.ts";
import { json, now } from "../../db/sql.ts";
import { findProject } from "../projects/lookup.ts";
import { subjectOfProject } from "../projects/projects.ts";
import { findTarget } from "../targets.ts";
import { type IdeaBranch, updateIdeaBranch } from "./idea-branches.ts";

/** What follows when a host finds that a branch, its base or its pull request has changed. */

export function lockIdeaBranch({ db }: Context, uuid: string): Promise<IdeaBranch | undefined> {
  return db.selectFrom("idea_branches").selectAll().where("uuid", "=", uuid).forNoKeyUpdate().executeTakeFirst();
}

/** Its idea, or else its project. */
export async function subjectOfBranch(
  context: Context,
  { ideaUuid, projectUuid }: Pick<IdeaBranch, "ideaUuid" | "projectUuid">,
): Promise<Subject> {
  return ideaUuid ? findTarget(context, "idea", ideaUuid) : subjectOfProject(await findProject(context, projectUuid));
}

export function openPullRequestOf({ pullRequest }: Pick<IdeaBranch, "pullRequest">): FollowedPullRequest | null {
  return pullRequest?.state === "open" ? pullRequest : null;
}

export function standingObjections(branch: Pick<IdeaBranch, "pullRequest" | "answeredObjections">): Objection[] {
  return (openPullRequestOf(branch)?.objections ?? []).filter(({ id }) => !branch.answeredObjections.includes(id));
}

async function notePullRequest(
  context: Context,
  branch: IdeaBranch,
  subject: Subject,
  pullRequest: FollowedPullRequest,
): Promise<void> {
  const { state, url, number, pushed, objections } = pullRequest;
  const before = openPullRequestOf(branch);
  const isNew = !before || before.number !== number;
  if (state === "open" && isNew && url) context.emit({ type: "branch.pull_request_opened", subject, url });
  const hasNewObjection = objections.some(({ id }) => !before?.objections.some((known) => known.id === id));
  const ending = {
    open: { waitingSince: hasNewObjection ? now : undefined },
    // What the branch has gained since the push is still to ship.
    merged: { shippedHead: pushed, shippedAt: now, mergedInClone: null, isTrialDue: true },
    closed: { isTrialDue: true, waitingSince: now },
  }[state];
  await updateIdeaBranch(context, branch.uuid, {
    pullRequest: json(pullRequest),
    answeredObjections: isNew ? [] : undefined,
    ...ending,
  });
}

/** `branch` is locked, and the news is about its head. It comes from a host in `clone`, about the branch `base`. */
export async function takeNews(
  context: Context,
  branch: IdeaBranch,
  { clone, base }: { clone: string | null; base: string },
  { fate, pullRequest }: BranchNews,
): Promise<void> {
  const { uuid, head } = branch;
  const subject = await subjectOfBranch(context, branch);
  touch(context, subject);
  if (pullRequest) await notePullRequest(context, branch, subject, pullRequest);
  if (!fate || !head || (fate === "undone" && branch.mergedInClone !== clone)) return;
  if ((fate === "shipped" || fate === "merged_here") && branch.shippedHead !== head)
    context.emit({ type: "branch.shipped", subject, head });
  // A pull request that it has left behind must not get its later work.
  const over = { ...NO_ORDER, pullRequest: !pullRequest && openPullRequestOf(branch) ? null : undefined };
  const shipped = { ...over, shippedHead: head, shippedAt: now, problem: null, fixTaskUuids: [], mendTaskUuid: null };
  const changes = {
    shipped: { ...shipped, mergedInClone: null },
    merged_here: { ...shipped, mergedInClone: clone, mergedIntoBase: base },
    undone: { shippedHead: null, shippedAt: null, mergedInClone: null, triedHead: null, clone },
    discarded: { ...over, setAsideHead: head },
    base_moved: { isTrialDue: true },
    tip_moved: { triedHead: null },
  };
  await updateIdeaBranch(context, uuid, changes[fate]);
}
