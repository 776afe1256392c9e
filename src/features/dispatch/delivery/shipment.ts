import { sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { actorOf } from "../../accounts/actors.ts";
import { type IdeaBranch, isUnshipped } from "../../delivery/idea-branches.ts";
import { approvedTasksOf } from "../../ideas/building.ts";

/** What a branch would bring to the base, for the person who decides and for its pull request. */

function verdictsOn(target: string) {
  return sub
    .selectFrom("comments")
    .select((eb) => [eb.ref("verdict").$notNull().as("verdict"), "content", actorOf(eb.ref("authorUuid")).as("author")])
    .where("targetUuid", "=", sql.ref<string>(target))
    .where("verdict", "is not", null);
}

/** A project's branch ships again and again, so it lists only what has ended since the last time. */
function finishedTasks({ db }: Context, { uuid, ideaUuid, shippedHead, shippedAt, head }: IdeaBranch) {
  const planned = approvedTasksOf(sql.val(ideaUuid ?? uuid)).select("tasks.uuid");
  const since = ideaUuid || shippedHead === head ? null : shippedAt;
  return db
    .selectFrom("tasks")
    .leftJoin("review_rounds as round", (join) =>
      join.onRef("round.taskUuid", "=", "tasks.uuid").onRef("round.number", "=", "tasks.round"),
    )
    .select(["tasks.uuid", "key", "title", "status", "round.mergedCommit", "round.criteria", "round.guarded"])
    .select((eb) => actorOf(eb.fn.coalesce("round.verifiedBy", "round.endedBy")).as("verifiedBy"))
    .select(sql<boolean>`round."checksPassed" is false`.as("checksOverridden"))
    .select(
      jsonArrayFrom(
        verdictsOn("tasks.uuid").where("comments.round", "=", sql.ref<number>("tasks.round")).orderBy("comments.seq"),
      ).as("verdicts"),
    )
    .where((eb) => eb("ideaBranchUuid", "=", uuid).or("tasks.uuid", "in", planned))
    .where("status", "in", ["done", "closed"])
    .$if(since !== null, (query) =>
      query.where(sql<string>`coalesce(round."endedAt", tasks."updatedAt")`, ">", since ?? ""),
    )
    .orderBy("tasks.seq")
    .execute();
}

/** The tasks of other branches that it was built on, and that have not shipped. */
function broughtTasks({ db }: Context, { uuid, trial }: IdeaBranch) {
  return db
    .selectFrom("tasks")
    .innerJoin("idea_branches", "idea_branches.uuid", "tasks.ideaBranchUuid")
    .leftJoin("ideas", "ideas.uuid", "idea_branches.ideaUuid")
    .select(["tasks.uuid", "tasks.key", "tasks.title", "ideas.uuid as ideaUuid", "ideas.title as ideaTitle"])
    .where("tasks.uuid", "=", anyOf(trial?.taskUuids ?? []))
    .where("idea_branches.uuid", "!=", uuid)
    .where(isUnshipped)
    .orderBy("tasks.seq")
    .execute();
}

export async function readShipment(context: Context, branch: IdeaBranch) {
  const finished = await finishedTasks(context, branch);
  const isOnBranch = ({ status, uuid }: (typeof finished)[number]): boolean =>
    status === "done" || Boolean(branch.trial?.taskUuids.includes(uuid));
  const lastVerdict = verdictsOn("ideas.uuid").where("byReviewJob", "=", true).orderBy("comments.seq", "desc").limit(1);
  const reviewed = context.db
    .selectFrom("ideas")
    .select(jsonObjectFrom(lastVerdict).as("verdict"))
    .where("uuid", "=", branch.reviewedHead === branch.head ? branch.ideaUuid : null);
  return {
    tasks: finished
      .filter(({ status }) => status === "done")
      .map(({ status, criteria, guarded, ...task }) => ({
        ...task,
        guarded: guarded ?? [],
        criteria: (criteria ?? []).map(({ description, required, status }) => ({ description, required, status })),
      })),
    /** `isMerged` is for a task that was closed after its commit had reached the branch. */
    closedTasks: finished
      .filter(({ status }) => status === "closed")
      .map((task) => ({ uuid: task.uuid, key: task.key, title: task.title, isMerged: isOnBranch(task) })),
    brings: await broughtTasks(context, branch),
    verdict: (await reviewed.executeTakeFirst())?.verdict ?? null,
  };
}

export type Shipment = Awaited<ReturnType<typeof readShipment>>;

export const NO_SHIPMENT: Shipment = { tasks: [], closedTasks: [], brings: [], verdict: null };

export function taskUuidsOf({ tasks, closedTasks }: Shipment): string[] {
  return uuidsOf([...tasks, ...closedTasks]);
}
