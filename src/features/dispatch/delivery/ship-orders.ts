import { sql } from "kysely";
import { distinct } from "../../../contract/collections.ts";
import type { ShipWay } from "../../../contract/shipping.ts";
import { conflict, forbidden, found } from "../../../core/errors.ts";
import { touch } from "../../../core/events.ts";
import type { Context } from "../../../core/operation.ts";
import { lockStructure } from "../../../core/transaction.ts";
import { NO_ORDER } from "../../../db/delivery-tables.ts";
import { lockIdeaBranch, subjectOfBranch } from "../../delivery/branch-news.ts";
import { addFixTask, fixForObjections, fixForRequest, fixForTrial } from "../../delivery/fix-tasks.ts";
import { type IdeaBranch, updateIdeaBranch } from "../../delivery/idea-branches.ts";
import { type Delivery, deliveryOn } from "./deliveries.ts";
import { shipsFor } from "./site.ts";

/** What a person can say about a finished branch. */

export interface Order {
  how: ShipWay;
  head: string;
  despiteReview: boolean;
}

const NOT_YET: Record<NonNullable<Delivery["waitsFor"]>, string> = {
  tasks: "It cannot ship while some of its tasks are unfinished. Let them finish, or close them.",
  trial: "The daemon has not yet tried it against the base. Wait for that, or start the daemon.",
  review: "The review of its whole change is not over. Wait for it, or give despiteReview.",
  review_fixes: "The review of its whole change has failed. Wait for the fixes, or give despiteReview.",
};

async function lockDelivery(context: Context, uuid: string): Promise<{ branch: IdeaBranch; delivery: Delivery }> {
  const branch = found(await lockIdeaBranch(context, uuid), "Idea");
  return { branch, delivery: await deliveryOn(context, uuid) };
}

/** Shipping writes to a person's own checkout, and uses their credentials. */
async function requireOwnDaemon({ db, caller }: Context, { clone, isShared, projectUuid }: IdeaBranch): Promise<void> {
  const repository = db.selectFrom("projects").select("repositoryUuid").where("uuid", "=", projectUuid);
  const hosts = await db
    .selectFrom("hosts")
    .select(shipsFor(sql.val(caller.uuid)).as("obeys"))
    .where("repositoryUuid", "=", repository)
    .where(shipsFor(sql.lit(null)))
    .$if(!isShared, (query) => query.where("clone", "=", clone))
    .execute();
  if (hosts.length === 0 || hosts.some(({ obeys }) => obeys)) return;
  throw forbidden(
    { id: "anothers_daemon" },
    "The daemon that has this branch is another person's. Ask them to do this, or to let everyone in the company wake its agent.",
  );
}

/** Giving the same order again changes nothing. */
export async function orderShipping(
  context: Context,
  uuid: string,
  { how, head, despiteReview }: Order,
): Promise<void> {
  const { branch, delivery } = await lockDelivery(context, uuid);
  const { state, waitsFor } = delivery;
  if (branch.head && head !== branch.head)
    throw conflict(
      { id: "branch_moved" },
      `The branch has moved on to ${branch.head}. Look at it again, and then ship that.`,
    );
  if (waitsFor && !(despiteReview && waitsFor.startsWith("review")))
    throw conflict({ id: `ship_waits_for_${waitsFor}` }, NOT_YET[waitsFor]);
  if (state === "shipped" || delivery.how === how || (state === "pull_request" && how === "pull_request")) return;
  if (state === "shipping")
    throw conflict({ id: "being_shipped" }, "It is being shipped the other way. Wait for that to end.");
  if (!branch.trial && !delivery.isSetAside)
    throw conflict(
      { id: "trial_impossible" },
      `The daemon could not try it against the base, and tries again each minute. ${branch.problem ?? ""}`.trim(),
    );
  await requireOwnDaemon(context, branch);
  const order = { orderedHow: how, orderedHead: head, orderedBy: context.caller.uuid };
  await updateIdeaBranch(context, uuid, { ...order, setAsideHead: null, problem: null });
  context.emit({ type: "branch.ship_ordered", subject: await subjectOfBranch(context, branch), how, head });
}

async function answerObjections(context: Context, branch: IdeaBranch, ids: string[]): Promise<void> {
  await updateIdeaBranch(context, branch.uuid, {
    answeredObjections: distinct([...branch.answeredObjections, ...ids]),
  });
  touch(context, await subjectOfBranch(context, branch));
}

/** Makes a task of what the pull request asks for, or else of the last trial's conflicts or red checks. */
export async function orderFix(context: Context, uuid: string): Promise<{ uuid: string; title: string }> {
  await lockStructure(context);
  const { branch, delivery } = await lockDelivery(context, uuid);
  const { objections, hasFault, base } = delivery;
  const fix =
    objections.length > 0
      ? fixForObjections(objections)
      : hasFault && branch.trial && fixForTrial(branch.trial, base ?? "");
  if (!fix)
    throw conflict(
      { id: "nothing_to_fix" },
      "Nothing is to be fixed: it has no conflict, red check or unanswered request for changes.",
    );
  await requireOwnDaemon(context, branch);
  await answerObjections(
    context,
    branch,
    objections.map(({ id }) => id),
  );
  return addFixTask(context, branch, fix);
}

/** Makes a task of what the person asks for. The branch is ready again once that task is merged. */
export async function orderChanges(
  context: Context,
  uuid: string,
  request: string,
): Promise<{ uuid: string; title: string }> {
  await lockStructure(context);
  const { branch, delivery } = await lockDelivery(context, uuid);
  if (delivery.state === "shipping" || delivery.state === "shipped")
    throw conflict(
      { id: "already_shipped" },
      "It has shipped, or is being shipped. Create a task for the changes instead.",
    );
  await requireOwnDaemon(context, branch);
  return addFixTask(context, branch, fixForRequest(request));
}

/** Takes it out of the Inbox: its pull request's objections if it has some, and otherwise the branch as it stands. */
export async function dismiss(context: Context, uuid: string): Promise<void> {
  const { branch, delivery } = await lockDelivery(context, uuid);
  const { state, objections, waitsFor } = delivery;
  if (objections.length > 0 && state !== "ready" && state !== "shipping")
    return answerObjections(
      context,
      branch,
      objections.map(({ id }) => id),
    );
  // A pull request on a forge is closed there. Of a branch that was only pushed, no forge will tell.
  if (state === "shipped" || (state === "pull_request" && delivery.pullRequestUrl)) return;
  if (waitsFor === "tasks")
    throw conflict({ id: "ship_waits_for_tasks" }, "Some of its tasks are unfinished. Close them first.");
  await updateIdeaBranch(context, uuid, {
    setAsideHead: branch.head,
    pullRequest: state === "pull_request" ? null : undefined,
    ...NO_ORDER,
  });
  touch(context, await subjectOfBranch(context, branch));
}
