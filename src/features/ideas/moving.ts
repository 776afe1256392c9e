import { sql } from "kysely";
import { z } from "zod";
import { uuidsOf } from "../../contract/collections.ts";
import type { Target } from "../../contract/events.ts";
import { quoted } from "../../contract/text.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { conflict, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { FOR_A_NEW_BASE } from "../../db/delivery-tables.ts";
import { anyOf } from "../../db/sql.ts";
import { findProject, type Project } from "../projects/lookup.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { findTarget, targetOf } from "../targets.ts";
import { familyOf, ideaUuid, lockIdea, updateIdea } from "./lookup.ts";

const MOVED_TABLES = ["ideas", "proposals", "documents", "tasks"] as const;

type Load = Record<(typeof MOVED_TABLES)[number], string[]>;

/** What moves with an idea: its descendants, their proposals in its project, and those proposals' documents and tasks. */
async function loadOf(context: Context, idea: Pick<Target, "uuid" | "projectUuid">, lock: boolean): Promise<Load> {
  const { db } = context;
  const ideas = await familyOf(context, idea.uuid);
  const proposals = uuidsOf(
    await db
      .selectFrom("proposals")
      .select("uuid")
      .where((eb) => eb.and({ projectUuid: idea.projectUuid, inputType: "idea" }))
      .where(sql<boolean>`"inputUuids" && ${ideas}::uuid[]`)
      .$if(lock, (query) => query.forNoKeyUpdate())
      .execute(),
  );
  const linked = async (table: "documents" | "tasks"): Promise<string[]> =>
    uuidsOf(await db.selectFrom(table).select("uuid").where("proposalUuid", "=", anyOf(proposals)).execute());
  return { ideas, proposals, documents: await linked("documents"), tasks: await linked("tasks") };
}

function countsOf({ ideas, proposals, documents, tasks }: Load): Record<keyof Load, number> {
  return { ideas: ideas.length, proposals: proposals.length, documents: documents.length, tasks: tasks.length };
}

async function requireNoCrossingEdge({ db }: Context, movedTasks: string[]): Promise<void> {
  const crossing = await db
    .selectFrom("task_dependencies as edge")
    .innerJoin("tasks as task", "task.uuid", "edge.taskUuid")
    .innerJoin("tasks as dependency", "dependency.uuid", "edge.dependsOnUuid")
    .select(["edge.taskUuid", "task.title", "edge.dependsOnUuid", "dependency.title as dependsOnTitle"])
    .where(sql<boolean>`(edge."taskUuid" = ${anyOf(movedTasks)}) != (edge."dependsOnUuid" = ${anyOf(movedTasks)})`)
    .execute();
  const [first] = crossing;
  if (!first) return;
  const lines = crossing.map((edge) => `- ${quoted(edge.title)} depends on ${quoted(edge.dependsOnTitle)}`);
  throw conflict(
    { id: "dependencies_cross_projects", title: first.title, dependsOn: first.dependsOnTitle, total: crossing.length },
    ["These dependencies would cross two projects. Remove them, then move the idea.", ...lines].join("\n"),
    { edges: crossing },
  );
}

/** For a move into a project where a worker may verify its own task. */
async function requireNoUnfinishedTask({ db }: Context, movedTasks: string[]): Promise<void> {
  const unfinished = await db
    .selectFrom("tasks")
    .select("title")
    .where("uuid", "=", anyOf(movedTasks))
    .where("status", "not in", RESOLVED)
    .executeTakeFirst();
  if (!unfinished) return;
  throw refusal(
    "people_only",
    FOR_PROGRAMS,
    `In that project a worker could verify ${quoted(unfinished.title)} itself, so only a person may move it there. Ask your owner in a comment.`,
  );
}

/** Within one repository, an idea keeps its branch. What was said or tried about another base is void. */
async function moveBranches({ db }: Context, ideaUuids: string[], source: Project, target: Project): Promise<void> {
  const there = db.selectFrom("idea_branches").select("subjectUuid").where("projectUuid", "=", target.uuid);
  await db
    .updateTable("idea_branches")
    .set({ projectUuid: target.uuid, ...(source.baseBranch !== target.baseBranch && FOR_A_NEW_BASE) })
    .where("projectUuid", "=", source.uuid)
    .where("ideaUuid", "=", anyOf(ideaUuids))
    .where("subjectUuid", "not in", there)
    .execute();
}

export const previewIdeaMove = operation({
  route: "GET /ideas/:ideaUuid/move",
  description: "Count what would move with an idea.",
  permission: "idea:read",
  effect: "read",
  input: z.object({ ideaUuid }),
  run: async (context, input) =>
    countsOf(await loadOf(context, await findTarget(context, "idea", input.ideaUuid), false)),
});

export const moveIdea = operation({
  tool: "chorus_move_idea",
  route: "POST /ideas/:ideaUuid/move",
  description:
    "Move an idea to another project, with its descendants and their proposals, documents, tasks and activity.",
  permission: "idea:write",
  effect: "write",
  input: z.object({ ideaUuid, targetProjectUuid: uuidOf("Project") }),
  async run(context, { ideaUuid: uuid, targetProjectUuid: projectUuid }) {
    const { db, caller, emit } = context;
    await lockStructure(context);
    const idea = await lockIdea(context, uuid);
    const [source, target] = [await findProject(context, idea.projectUuid), await findProject(context, projectUuid)];
    if (source.uuid === target.uuid)
      throw conflict(
        { id: "already_in_project", field: "targetProjectUuid" },
        "The idea is already in that project. Name another as targetProjectUuid.",
      );
    requirePersonIfGuarded(caller, source.policy, "move an idea out");
    const load = await loadOf(context, idea, true);
    // Tasks that were approved or verified under a laxer policy must not enter past this one.
    if (load.tasks.length > 0)
      requirePersonIfGuarded(caller, target.policy, "move an idea with tasks into that project");
    if (!isPerson(caller) && source.policy.verifier !== "any" && target.policy.verifier === "any")
      await requireNoUnfinishedTask(context, load.tasks);
    await requireNoCrossingEdge(context, load.tasks);

    await updateIdea(context, uuid, { parentUuid: null });
    for (const table of MOVED_TABLES)
      await db.updateTable(table).set({ projectUuid }).where("uuid", "=", anyOf(load[table])).execute();
    if (source.repositoryUuid === target.repositoryUuid) await moveBranches(context, load.ideas, source, target);
    const everything = anyOf(Object.values(load).flat());
    const activities = await db
      .updateTable("activities")
      .set({ projectUuid })
      .where("targetUuid", "=", everything)
      .executeTakeFirstOrThrow();
    await db
      .updateTable("notifications")
      .set({ projectUuid })
      .where("projectUuid", "=", source.uuid)
      .where("entityUuid", "=", everything)
      .execute();

    const subject = targetOf("idea", { ...idea, projectUuid });
    emit({ type: "idea.moved", subject, from: source.name, fromProjectUuid: source.uuid });
    for (const project of [source, target])
      touch(context, { type: "project", uuid: project.uuid, projectUuid: project.uuid });
    return {
      uuid,
      project: { uuid: target.uuid, name: target.name },
      moved: { ...countsOf(load), activities: Number(activities.numUpdatedRows) },
    };
  },
});
