import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonBuildObject } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import { type JobKindName, runsModel, type TaskStep } from "../../../contract/delivery.ts";
import type { TargetType } from "../../../contract/vocabulary.ts";
import type { Caller } from "../../../core/caller.ts";
import { found } from "../../../core/errors.ts";
import type { Context } from "../../../core/operation.ts";
import type { TakenWake } from "../../../db/dispatch-tables.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, exists, json, now, opaque, sub } from "../../../db/sql.ts";
import { isBuilt, isToShip } from "../../delivery/idea-branches.ts";
import { isOpenToCompany } from "../conversations/waiting-wakes.ts";
import type { ConversationRow, Host, LinkedProject, Site, WaitingWork } from "../jobs/job-kind.ts";
import { isAtRest } from "../limits/pauses.ts";

/**
 * A build, check, review, merge or ship job has no row in `jobs`. The state of a task or a branch says which job it needs, so
 * none can be lost or queued twice, and any fit host can take it. This is what those kinds share.
 */

function tasksAt(step: TaskStep): RawBuilder<boolean> {
  return exists(
    sub
      .selectFrom("tasks")
      .where("tasks.projectUuid", "=", sql.ref<string>("projects.uuid"))
      .where("step", "=", sql.lit(step)),
  );
}

const ideaBranches = sub
  .selectFrom("idea_branches")
  .where("idea_branches.projectUuid", "=", sql.ref<string>("projects.uuid"));

/** For a query over `idea_branches`: a planner's spec files are on their way to it. Nothing waits for a clone that is away. */
export const awaitsSpecs: RawBuilder<boolean> = sql`(specs is not distinct from 'written' and ${exists(
  sub
    .selectFrom("hosts")
    .where("hosts.status", "=", sql.lit("online"))
    .where("hosts.clone", "=", sql.ref<string>("idea_branches.specsClone")),
)})`;

/** The same, or they are still to be archived. */
export const hasSpecsDue: RawBuilder<boolean> = sql`(specs is not distinct from 'landed' or ${awaitsSpecs})`;

/** For a query over `idea_branches`. */
export const needsWholeReview: RawBuilder<boolean> = sql`(idea_branches."ideaUuid" is not null and ${isToShip}
  and head is distinct from "reviewedHead" and not ${hasSpecsDue} and ${isBuilt})`;

/** For a query over `tasks`: nothing stands in the way of a worker. */
export const isReady: RawBuilder<boolean> = sql`tasks.status in ('open', 'assigned', 'in_progress') and tasks."blockerCount" = 0
  and tasks."leaseEndsAt" is null and tasks."needsHuman" is null`;

/** For a query over `idea_branches`: it is finished, and a person has ordered it shipped or it has to be tried. */
export const needsShipJob: RawBuilder<boolean> = sql`(${isToShip} and not ${hasSpecsDue}
  and ("orderedHead" = head or "isTrialDue" or "triedHead" is distinct from head) and ${isBuilt})`;

/** For a query over `idea_branches`: this clone has it, may make it, or can fetch it. */
export function isWithinReach({ clone, sharing }: Site): RawBuilder<boolean> {
  return sql`(idea_branches.clone is null or idea_branches.clone = ${clone}
    or (idea_branches."isShared" and idea_branches."projectUuid" = ${anyOf(sharing)}))`;
}

/** For a query over `idea_branches`: a host is online in that clone of its, and is `able`. */
export function isAttended(
  clone: "clone" | "triedClone",
  able: Expression<boolean> = sql.lit(true),
): RawBuilder<boolean> {
  const hosts = sub.selectFrom("hosts").where("hosts.status", "=", sql.lit("online"));
  return exists(hosts.where("hosts.clone", "=", sql.ref<string>(`idea_branches.${clone}`)).where(able));
}

/**
 * Each clone has a base of its own, so one of them deals with the base. That is the branch's home. While no `able` host
 * is there it is the clone that last tried the branch, and failing that any.
 */
export function isInCharge(site: Site, able?: Expression<boolean>): RawBuilder<boolean> {
  return sql`(${isWithinReach(site)} and (idea_branches.clone is not distinct from ${site.clone} or (not ${isAttended("clone", able)}
    and ("triedClone" is not distinct from ${site.clone} or not ${isAttended("triedClone", able)}))))`;
}

/** Cheap signs that a project has work of each sort. Without its sign, none is looked for. */
const SIGNS = {
  build: exists(
    sub.selectFrom("tasks").where("tasks.projectUuid", "=", sql.ref<string>("projects.uuid")).where(isReady),
  ),
  check: tasksAt("checking"),
  roundReview: tasksAt("reviewing"),
  proposalReview: exists(
    sub
      .selectFrom("proposals")
      .where("proposals.projectUuid", "=", sql.ref<string>("projects.uuid"))
      .where("status", "=", sql.lit("pending")),
  ),
  ideaReview: exists(ideaBranches.where(needsWholeReview)),
  merge: tasksAt("merging"),
  specs: exists(ideaBranches.where("specs", "is not", null)),
  ship: exists(ideaBranches.where(needsShipJob)),
} satisfies Record<WaitingWork, unknown>;

const linkedTo = prepared((db, { repositoryUuid }: Slots<{ repositoryUuid: string }>) =>
  db
    .selectFrom("projects")
    .innerJoin("repositories", "repositories.uuid", "projects.repositoryUuid")
    .select([
      "projects.uuid",
      "projects.name",
      "prefix",
      sql<string>`"baseBranch"`.as("base"),
      "policy",
      "heldAt",
      "goOn",
    ])
    .select(jsonBuildObject(SIGNS).as("signs"))
    .where("repositoryUuid", "=", opaque(repositoryUuid, "uuid"))
    .orderBy("projects.seq"),
);

export function takesProject({ projectUuids }: Pick<Host, "projectUuids">, uuid: string): boolean {
  return projectUuids?.includes(uuid) ?? true;
}

export async function readSite({ db }: Context, host: Host): Promise<Site | undefined> {
  const { repositoryUuid, clone } = host;
  if (!repositoryUuid || !clone) return undefined;
  const projects = (await linkedTo.rows(db, { repositoryUuid })).filter(({ uuid }) => takesProject(host, uuid));
  const kinds = Object.keys(SIGNS) as WaitingWork[];
  const waiting = kinds.filter((kind) =>
    projects.some(({ heldAt, signs }) => signs[kind] && (!heldAt || kind === "ship")),
  );
  const sharing = uuidsOf(projects.filter(({ base }) => host.sharedBases.includes(base)));
  return { repositoryUuid, clone, projects, sharing, waiting, goOn: projects.some(({ goOn }) => goOn) };
}

/** The hosts of one repository take jobs in turn, so that each sees what the one before it took. */
export async function waitForTurnIn({ db }: Context, repositoryUuid: string | null): Promise<void> {
  if (repositoryUuid) await later(db, sql`select pg_advisory_xact_lock(hashtext(${repositoryUuid}))`.compile(db));
}

export async function enterSite(context: Context, host: Host): Promise<Site | undefined> {
  await waitForTurnIn(context, host.repositoryUuid);
  return readSite(context, host);
}

export function projectOn({ projects }: Site, uuid: string): LinkedProject {
  return found(
    projects.find((project) => project.uuid === uuid),
    "Project",
  );
}

/**
 * Whether the agent's conversation on an entity is paused or has a model running. A job that runs no model waits only
 * for a pause that it has met itself, or a round that a person verifies after a stopped review would never be merged.
 */
export function isEngaged(
  agentUuid: string | Expression<string>,
  entityUuid: Expression<string>,
  kind: JobKindName,
): RawBuilder<boolean> {
  const wasCutShort = exists(
    sub
      .selectFrom("turns as last")
      .where("last.conversationUuid", "=", sql.ref<string>("conversations.uuid"))
      .where("last.number", "=", sql.ref<number>("conversations.turnCount"))
      .where("last.kind", "=", kind)
      .where("last.reason", "is not", null),
  );
  return exists(
    sub
      .selectFrom("conversations")
      .where("conversations.agentUuid", "=", agentUuid)
      .where("conversations.entityUuid", "=", entityUuid)
      .where(
        runsModel(kind) ? sql<boolean>`not (${isAtRest})` : sql<boolean>`"pauseReason" is not null and ${wasCutShort}`,
      ),
  );
}

/** Locks the calling agent's conversation on a job's subject, which keeps the job's turns, and opens it if need be. */
export async function conversationOn(
  { db, caller }: Context,
  entityType: TargetType,
  entityUuid: string,
): Promise<ConversationRow> {
  const topic = { agentUuid: caller.uuid, entityType, entityUuid };
  await later(
    db,
    db
      .insertInto("conversations")
      .values(topic)
      .onConflict((existing) => existing.doNothing()),
  );
  return db
    .selectFrom("conversations")
    .selectAll()
    .where((eb) => eb.and(topic))
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow();
}

/** What every such job's plan has, unless it says otherwise. */
export const UNWOKEN = { automatic: false, wakes: json<TakenWake[]>([]), prompt: "", taskUuids: [] };

/** For a query over `tasks`: its idea branch, if it has one, and its latest round. */
export function submittedTasks({ db }: Context, site: Site, step: TaskStep) {
  return db
    .selectFrom("tasks")
    .innerJoin("review_rounds as round", (join) =>
      join.onRef("round.taskUuid", "=", "tasks.uuid").onRef("round.number", "=", "tasks.round"),
    )
    .leftJoin("idea_branches", "idea_branches.uuid", "tasks.ideaBranchUuid")
    .select(["tasks.uuid", "tasks.title", "tasks.projectUuid", "tasks.round", "round.commit", "round.build"])
    .select("idea_branches.name as ideaBranch")
    .where("tasks.projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where("tasks.step", "=", step)
    .where(isWithinReach(site));
}

/** Whether a task is still at this step of this round. */
export async function isAtStep({ db }: Context, uuid: string, round: number, step: TaskStep): Promise<boolean> {
  const task = db
    .selectFrom("tasks")
    .select("uuid")
    .where((eb) => eb.and({ uuid, round, step }));
  return (await task.executeTakeFirst()) !== undefined;
}

/** A host takes work that these actors ask for: its agent's owner and the owner's agents, or anyone if it is open. */
export function isTrusted(actorUuid: Expression<string | null>, { uuid, ownerUuid }: Caller): RawBuilder<boolean> {
  return trusts(sql.val(uuid), sql.val(ownerUuid), actorUuid);
}

function trusts(
  agentUuid: Expression<string>,
  ownerUuid: Expression<string | null>,
  actorUuid: Expression<string | null>,
): RawBuilder<boolean> {
  const own = sub
    .selectFrom("actors as asker")
    .where("asker.uuid", "=", actorUuid)
    .where(sql`coalesce(asker."ownerUuid", asker.uuid)`, "=", ownerUuid);
  return sql`(exists ${own} or ${isOpenToCompany(agentUuid)})`;
}

/** For a query over `hosts`: it runs ship jobs and, if an actor is named, takes that actor's word. */
export function shipsFor(actorUuid: Expression<string | null>): RawBuilder<boolean> {
  const agentUuid = sql.ref<string>("hosts.agentUuid");
  const owner = sub.selectFrom("actors as own").select("own.ownerUuid").where("own.uuid", "=", agentUuid);
  return sql`('ship' = any(hosts.kinds) and (${actorUuid}::uuid is null or ${trusts(agentUuid, owner.$asScalar(), actorUuid)}))`;
}

/** The turn has done what its job was for. */
export function markDelivered({ db }: Context, turnUuid: string): Promise<void> {
  return later(db, db.updateTable("turns").set({ deliveredAt: now }).where("uuid", "=", turnUuid));
}
