import { z } from "zod";
import type { Policy } from "../../contract/vocabulary.ts";
import { can } from "../../core/caller.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { countRows } from "../../core/paging.ts";
import { anyOf } from "../../db/sql.ts";
import { findProject, type Project, projectLabel } from "../projects/lookup.ts";
import { findTarget } from "../targets.ts";
import { ideaUuid } from "./lookup.ts";
import {
  branchFates,
  countsOf,
  crossingEdges,
  type Load,
  loadOf,
  proposalsOnAny,
  sharedProposals,
} from "./move-plan.ts";

async function relativesOf({ db }: Context, uuid: string) {
  const ideas = db.selectFrom("ideas").select(["uuid", "title"]).orderBy("seq");
  const parentUuid = db.selectFrom("ideas as moved").select("moved.parentUuid").where("moved.uuid", "=", uuid);
  return {
    leavesParent: (await ideas.where("uuid", "=", parentUuid).executeTakeFirst()) ?? null,
    children: await ideas.where("parentUuid", "=", uuid).execute(),
  };
}

/** An earlier move of another idea has taken these to a third project, where they stay. */
function proposalsElsewhere(context: Context, load: Load, projectUuids: string[]) {
  return proposalsOnAny(context, load.ideas)
    .select((eb) => ["uuid", "title", projectLabel(eb.ref("proposals.projectUuid")).as("project")])
    .where("projectUuid", "not in", projectUuids)
    .orderBy("seq")
    .execute();
}

async function changesOfProject(context: Context, load: Load, source: Project, target: Project) {
  const settings = Object.keys(target.policy) as (keyof Policy)[];
  return {
    branches: await branchFates(context, load, source, target),
    changesRepository: source.repositoryUuid !== target.repositoryUuid,
    hasRepository: target.repositoryUuid !== null,
    changedPolicy: settings.filter((setting) => source.policy[setting] !== target.policy[setting]),
  };
}

export const previewIdeaMove = operation({
  route: "GET /ideas/:ideaUuid/move",
  description:
    "What moving an idea would do: how much moves with it, the parent that it leaves, the proposals that it takes from other ideas, and the dependencies that stop it.",
  permission: "idea:read",
  effect: "read",
  input: z.object({
    ideaUuid,
    targetProjectUuid: uuidOf("Project").optional().describe("With it, inTarget says what differs in that project."),
  }),
  async run(context, { ideaUuid: uuid, targetProjectUuid }) {
    const { db, caller } = context;
    const idea = await findTarget(context, "idea", uuid);
    const source = await findProject(context, idea.projectUuid);
    const target = targetProjectUuid ? await findProject(context, targetProjectUuid) : undefined;
    const load = await loadOf(context, idea, false);
    const readsProposals = can(caller, "proposal:read");
    const openAttempts = db
      .selectFrom("attempts")
      .where("taskUuid", "=", anyOf(load.tasks))
      .where("outcome", "is", null);
    return {
      ...countsOf(load),
      ...(await relativesOf(context, uuid)),
      sharedProposals: readsProposals ? await sharedProposals(context, load, source.uuid) : [],
      proposalsElsewhere: readsProposals
        ? await proposalsElsewhere(context, load, [source.uuid, (target ?? source).uuid])
        : [],
      crossingEdges: can(caller, "task:read") ? await crossingEdges(context, load) : [],
      tasksUnderWay: await countRows(openAttempts),
      inTarget: target ? await changesOfProject(context, load, source, target) : null,
    };
  },
});
