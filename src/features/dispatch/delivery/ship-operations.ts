import { sql } from "kysely";
import { z } from "zod";
import { SHIP_WAYS } from "../../../contract/shipping.ts";
import { conflict, findOne } from "../../../core/errors.ts";
import { longText, uuidOf } from "../../../core/fields.ts";
import { lineComments, reviewText } from "../../../core/line-comments.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { commentsSeen, requireCommentsSeen } from "../../comments/unseen.ts";
import { commitId } from "../../delivery/fields.ts";
import { REQUEST_LENGTH } from "../../delivery/fix-tasks.ts";
import { approvedTasksOf } from "../../ideas/building.ts";
import { findProject } from "../../projects/lookup.ts";
import { findTarget } from "../../targets.ts";
import { usageOf, workOnIdea } from "../conversations/spending.ts";
import { deliveryOn, NO_DELIVERY, readDeliveries } from "./deliveries.ts";
import { dismiss, orderChanges, orderFix, orderShipping } from "./ship-orders.ts";
import { NO_SHIPMENT, readShipment, taskUuidsOf } from "./shipment.ts";

/** An idea ships its branch, and a project the branch of its tasks that have no idea. Each route comes in both forms. */

type Named = { ideaUuid: string } | { projectUuid: string };

const ofIdea = z.object({ ideaUuid: uuidOf("Idea") });
const ofProject = z.object({ projectUuid: uuidOf("Project") });

/** Ideas that share a proposal share a branch. An idea that has been moved may have one in each project. */
async function findBranch(context: Context, named: Named): Promise<string | undefined> {
  const branches = context.db.selectFrom("idea_branches").select("uuid").orderBy("seq", "desc");
  if ("projectUuid" in named) {
    await findProject(context, named.projectUuid);
    return (await branches.where("subjectUuid", "=", named.projectUuid).executeTakeFirst())?.uuid;
  }
  const { uuid } = await findTarget(context, "idea", named.ideaUuid);
  const ofTasks = approvedTasksOf(sql.val(uuid)).select("tasks.ideaBranchUuid");
  return (await branches.where((eb) => eb("ideaUuid", "=", uuid).or("uuid", "in", ofTasks)).executeTakeFirst())?.uuid;
}

async function requireBranch(context: Context, named: Named): Promise<string> {
  const uuid = await findBranch(context, named);
  if (uuid) return uuid;
  throw conflict({ id: "no_branch" }, "No daemon has built anything for it, so it has no branch to ship.");
}

const reading = {
  effect: "read",
  run: async (context: Context, named: Named) => deliveryOn(context, await findBranch(context, named)),
} as const;

export const getIdeaDelivery = operation({
  route: "GET /ideas/:ideaUuid/delivery",
  description: "Where an idea's branch is on its way to the base.",
  permission: "idea:read",
  input: ofIdea,
  ...reading,
});

export const getProjectDelivery = operation({
  route: "GET /projects/:projectUuid/delivery",
  description: "The same, for the branch of a project's tasks that have no idea.",
  permission: "task:read",
  input: ofProject,
  ...reading,
});

export const listIdeaDeliveries = operation({
  route: "GET /projects/:projectUuid/ideas/deliveries",
  description: "The same, for each of a project's ideas that has a branch.",
  permission: "idea:read",
  effect: "read",
  input: ofProject,
  async run(context, { projectUuid }) {
    await findProject(context, projectUuid);
    const ways = await readDeliveries(context, sql<boolean>`ideas."projectUuid" = ${projectUuid}`);
    return { deliveries: ways.flatMap(({ ideaUuid, delivery }) => (ideaUuid ? { ideaUuid, ...delivery } : [])) };
  },
});

const inspecting = {
  permission: "people",
  effect: "read",
  async run(context: Context, named: Named) {
    const uuid = await findBranch(context, named);
    if (!uuid) {
      const { agents, ...cost } = await usageOf(context, sql.val([]));
      return { ...NO_DELIVERY, ...NO_SHIPMENT, trial: null, triedIn: null, diff: null, cost };
    }
    const branch = await findOne(context.db.selectFrom("idea_branches").selectAll().where("uuid", "=", uuid), "Idea");
    const { ideaUuid, head, triedHead, triedIn } = branch;
    const shipment = await readShipment(context, branch);
    const { agents, ...cost } = await usageOf(
      context,
      ideaUuid ? workOnIdea(ideaUuid) : sql.val(taskUuidsOf(shipment)),
    );
    const { trial, diff } = head === triedHead ? branch : { trial: null, diff: null };
    return { ...(await deliveryOn(context, uuid)), ...shipment, trial, triedIn, diff, cost };
  },
} as const;

export const getIdeaShipment = operation({
  route: "GET /ideas/:ideaUuid/shipment",
  description: "What shipping an idea would bring: its diff, the checks on the merged result, its tasks and its cost.",
  input: ofIdea,
  ...inspecting,
});

export const getProjectShipment = operation({
  route: "GET /projects/:projectUuid/shipment",
  description: "The same, for a project's tasks that have no idea.",
  input: ofProject,
  ...inspecting,
});

const order = z.object({
  how: z.enum(SHIP_WAYS),
  head: commitId.describe("The commit that you have looked at. It must still be the tip."),
  despiteReview: z.boolean().default(false).describe("Although the review of the whole change has not passed."),
});

const shipping = {
  permission: "people",
  effect: "write",
  async run(context: Context, input: Named & z.output<typeof order> & { commentsSeen?: number }) {
    const uuid = await requireBranch(context, input);
    if ("ideaUuid" in input) await requireCommentsSeen(context, input.ideaUuid, input.commentsSeen);
    await orderShipping(context, uuid, input);
    return deliveryOn(context, uuid);
  },
} as const;

export const shipIdea = operation({
  route: "POST /ideas/:ideaUuid/ship",
  description: "Have the daemon merge an idea's branch into the local base, or open a pull request for it.",
  input: ofIdea.extend({ ...order.shape, commentsSeen }),
  ...shipping,
});

export const shipProject = operation({
  route: "POST /projects/:projectUuid/ship",
  description: "The same, for a project's tasks that have no idea.",
  input: ofProject.extend(order.shape),
  ...shipping,
});

const request = z.object({ notes: longText.optional().describe("What must change before it ships."), lineComments });

const fixing = {
  permission: "people",
  effect: "write",
  async run(context: Context, input: Named & z.output<typeof request>) {
    const uuid = await requireBranch(context, input);
    const asked = reviewText(input.notes ?? "", input.lineComments, REQUEST_LENGTH);
    return { task: await (asked ? orderChanges(context, uuid, asked) : orderFix(context, uuid)) };
  },
} as const;

export const fixIdea = operation({
  route: "POST /ideas/:ideaUuid/fix",
  description:
    "Make a task of your notes and line comments on an idea's branch. Without them, make one of what its pull request asks for, or else of its conflicts or red checks.",
  input: ofIdea.extend(request.shape),
  ...fixing,
});

export const fixProject = operation({
  route: "POST /projects/:projectUuid/fix",
  description: "The same, for a project's tasks that have no idea.",
  input: ofProject.extend(request.shape),
  ...fixing,
});

const dismissing = {
  permission: "people",
  effect: "write",
  async run(context: Context, named: Named) {
    const uuid = await requireBranch(context, named);
    await dismiss(context, uuid);
    return deliveryOn(context, uuid);
  },
} as const;

export const dismissIdeaDelivery = operation({
  route: "POST /ideas/:ideaUuid/delivery/dismiss",
  description: "Dismiss what an idea's pull request asks for, or else set its branch aside. The branch is kept.",
  input: ofIdea,
  ...dismissing,
});

export const dismissProjectDelivery = operation({
  route: "POST /projects/:projectUuid/delivery/dismiss",
  description: "The same, for a project's tasks that have no idea.",
  input: ofProject,
  ...dismissing,
});
