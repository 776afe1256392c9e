import { sql } from "kysely";
import { z } from "zod";
import { groupBy, pick } from "../../../contract/collections.ts";
import type { JobKindName } from "../../../contract/delivery.ts";
import type { Entity } from "../../../contract/host-protocol.ts";
import { clipTitle, withClippedTitle } from "../../../contract/text.ts";
import type { Actor, TaskStatus } from "../../../contract/vocabulary.ts";
import { uuidOf } from "../../../core/fields.ts";
import type { SessionLabel } from "../../../core/operation.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { anyOf, now, secondsFromNow, sub } from "../../../db/sql.ts";
import { findProject } from "../../projects/lookup.ts";
import { sessionIsFresh } from "../../sessions/lookup.ts";
import { entityField, recordKeyOf } from "../../targets.ts";
import { topicOf } from "../conversations/wakes.ts";
import { isOnline, limitedUntil } from "./availability.ts";

/** Who is at work in a project, and at what. */

const CELEBRATE_SECONDS = 12;
/** A worker that has made no call for this long is shown as idle, unless its turn is running. */
const BUSY_SECONDS = 5 * 60;
/** An online agent keeps a desk for this long after its last turn in the project. */
const RECENT_SECONDS = 24 * 60 * 60;

type DeliveryKind = Exclude<JobKindName, "conversation">;

interface Desk {
  /** The session's uuid or the agent's, which stays the same from one task to the next. A job's names its subject. */
  key: string;
  agent: Actor;
  session: SessionLabel | null;
  online: boolean;
  /** Until when the agent starts no model, because every host of it has met a usage limit. */
  limitedUntil: string | null;
  state: "idle" | "typing" | "looking" | "celebrate";
  tasks: { uuid: string; key: string; title: string; status: TaskStatus }[];
  /** Of its running turn. */
  topic: Entity | null;
  /** For the desk of one running job. Only a task has a branch. */
  job: { kind: DeliveryKind; branch: string | null } | null;
  /** Only for the caller's own agents. */
  conversationUuid: string | null;
  lastActiveAt: string | null;
}

const entityKey = recordKeyOf(sql.ref("conversations.entityUuid")).as("entityKey");

type Role = "works" | "watches" | "submitted";

/** One row for each worker and task. */
function readSeats({ db }: Context, projectUuid: string) {
  const inProject = sub.selectFrom("tasks").where("tasks.projectUuid", "=", projectUuid);
  const attempts = inProject.innerJoin("attempts", "attempts.taskUuid", "tasks.uuid");
  const holdsIt = sql<boolean>`tasks."assigneeUuid" = sessions."agentUuid" and tasks.status in ('assigned', 'in_progress')`;
  const checkedIn = inProject
    .innerJoin("checkins", "checkins.taskUuid", "tasks.uuid")
    .innerJoin("sessions", "sessions.uuid", "checkins.sessionUuid")
    .select(["tasks.uuid as taskUuid", "sessions.agentUuid"])
    .select([
      sql<string | null>`sessions.uuid`.as("sessionUuid"),
      sql<Role>`case when ${holdsIt} then 'works' else 'watches' end`.as("role"),
    ])
    .where("checkoutAt", "is", null)
    .where(sessionIsFresh);
  const alone = attempts
    .select(["tasks.uuid as taskUuid", "attempts.agentUuid"])
    .select([sql<string | null>`null::uuid`.as("sessionUuid"), sql<Role>`'works'`.as("role")])
    .where("tasks.status", "=", "in_progress")
    .where("outcome", "is", null)
    .where((eb) => eb("attempts.sessionUuid", "is", null).or("sessionLeft", "=", true));
  const justSubmitted = attempts
    .select(["tasks.uuid as taskUuid", "attempts.agentUuid", "attempts.sessionUuid", sql<Role>`'submitted'`.as("role")])
    .where("tasks.status", "in", ["to_verify", "done"])
    .where("tasks.updatedAt", ">", secondsFromNow(-CELEBRATE_SECONDS))
    .where("outcome", "=", "submitted")
    .where("endedAt", ">", secondsFromNow(-CELEBRATE_SECONDS));

  return db
    .selectFrom(checkedIn.unionAll(alone).unionAll(justSubmitted).as("seat"))
    .innerJoin("tasks as task", "task.uuid", "seat.taskUuid")
    .leftJoin("sessions", "sessions.uuid", "seat.sessionUuid")
    .select(["seat.agentUuid", "seat.sessionUuid", "seat.role", "task.uuid", "task.key", "task.title", "task.status"])
    .select((eb) => [
      "sessions.name as sessionName",
      topicOf(eb.ref("task.uuid"), eb.ref("seat.agentUuid")).as("topicUuid"),
      eb.fn
        .coalesce(
          "sessions.lastActiveAt",
          eb
            .selectFrom("api_keys")
            .select(sql<string | null>`greatest(max("lastUsedAt"), task."updatedAt")`.as("at"))
            .whereRef("api_keys.agentUuid", "=", "seat.agentUuid"),
        )
        .as("lastActiveAt"),
    ])
    .orderBy(sql`sessions.seq nulls first`)
    .orderBy("task.seq")
    .execute();
}

type Seat = Awaited<ReturnType<typeof readSeats>>[number];

/** The project's conversations that are running, recent or on the given topics. Running ones come first, then the latest. */
function readConversations({ db }: Context, projectUuid: string, topicUuids: string[]) {
  return db
    .selectFrom("conversations")
    .leftJoin("turns", "turns.uuid", "conversations.runningTurnUuid")
    .select(["conversations.uuid", "agentUuid", "entityType", "entityUuid", "turns.heardAt"])
    .select([entityKey, entityField("conversations", "title").as("title")])
    .where("turnCount", ">", 0)
    .where((eb) =>
      eb.or([
        eb("updatedAt", ">", secondsFromNow(-RECENT_SECONDS)),
        eb("runningTurnUuid", "is not", null),
        eb("entityUuid", "=", anyOf(topicUuids)),
      ]),
    )
    .where(entityField("conversations", "projectUuid"), "=", projectUuid)
    .orderBy(sql`"runningTurnUuid" is null`)
    .orderBy("updatedAt", "desc")
    .execute();
}

/** The running builds, checks, reviews and merges. Where one starts before the last has ended, the newer one counts. */
function readJobs({ db }: Context, projectUuid: string) {
  return db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .leftJoin("tasks as task", "task.uuid", "conversations.entityUuid")
    .distinctOn("conversations.seq")
    .select(["conversationUuid", "agentUuid", "entityType", "entityUuid", "turns.kind", "turns.heardAt"])
    .select(["task.status", "task.branch", entityKey, entityField("conversations", "title").as("title")])
    .where("turns.status", "=", sql.lit("running"))
    .where("turns.kind", "!=", "conversation")
    .where(entityField("conversations", "projectUuid"), "=", projectUuid)
    .orderBy("conversations.seq")
    .orderBy("turns.number", "desc")
    .$narrowType<{ kind: DeliveryKind }>()
    .execute();
}

type RunningJob = Awaited<ReturnType<typeof readJobs>>[number];

function deskOfJob(
  job: RunningJob,
  seats: Seat[],
): Omit<Desk, "agent" | "online" | "limitedUntil" | "conversationUuid"> {
  const { agentUuid, entityType, entityUuid, entityKey, kind, status, branch } = job;
  const title = clipTitle(job.title);
  const held = seats.filter(({ uuid }) => uuid === entityUuid);
  return {
    key: `${agentUuid}.${entityUuid}`,
    session: null,
    state: stateOf(kind === "build" ? held : [], true),
    tasks: status && entityKey ? [{ uuid: entityUuid, key: entityKey, title, status }] : [],
    topic: { entityType, entityUuid, entityKey, title },
    job: { kind, branch },
    lastActiveAt: job.heardAt,
  };
}

function stateOf(seats: Seat[], isBusy: boolean): Desk["state"] {
  if (seats.some(({ role }) => role === "submitted")) return "celebrate";
  if (!isBusy) return "idle";
  return seats.some(({ role }) => role === "works") ? "typing" : "looking";
}

export const listDesks = operation({
  route: "GET /projects/:projectUuid/desks",
  description:
    "Who is at work in a project: each running build, check, review and merge, checked-in sessions, and agents that have a task in progress or a running turn there, or are online and had one today.",
  permission: "people",
  effect: "read",
  input: z.object({ projectUuid: uuidOf("Project") }),
  async run(context, { projectUuid }): Promise<{ desks: Desk[] }> {
    await findProject(context, projectUuid);
    const seats = await readSeats(context, projectUuid);
    const conversations = await readConversations(
      context,
      projectUuid,
      seats.map(({ topicUuid }) => topicUuid),
    );
    const jobs = await readJobs(context, projectUuid);
    const agents = await context.db
      .selectFrom("actors")
      .select(["type", "uuid", "name", "ownerUuid", isOnline(sql.ref("actors.uuid")).as("online"), now.as("now")])
      .select(limitedUntil(sql.ref("actors.uuid")).as("limitedUntil"))
      .where("uuid", "=", anyOf([...seats, ...conversations, ...jobs].map(({ agentUuid }) => agentUuid)))
      .where("removedAt", "is", null)
      .orderBy("name")
      .orderBy("seq")
      .execute();

    const desks = agents.flatMap(({ ownerUuid, online, limitedUntil, now: time, ...agent }) => {
      const isOwner = ownerUuid === context.caller.uuid;
      const running = jobs.filter(({ agentUuid }) => agentUuid === agent.uuid);
      const hasJob = (uuid: string): boolean => running.some(({ entityUuid }) => entityUuid === uuid);
      const taken = seats.filter(({ agentUuid }) => agentUuid === agent.uuid);
      const own = taken.filter(({ uuid, sessionUuid }) => sessionUuid || !hasJob(uuid));
      const talks = conversations.filter(
        ({ agentUuid, entityUuid }) => agentUuid === agent.uuid && !hasJob(entityUuid),
      );
      const workers = groupBy(own, ({ sessionUuid }) => sessionUuid ?? agent.uuid);
      // A turn that holds no task is planning, reviewing or answering.
      const taskless = talks.find(
        ({ heardAt, entityUuid }) => heardAt && !own.some(({ topicUuid }) => topicUuid === entityUuid),
      );
      const isBetweenTurns = online && workers.size === 0 && running.length === 0;
      if ((taskless || isBetweenTurns) && !workers.has(agent.uuid)) workers.set(agent.uuid, []);

      const ofWorkers = [...workers].map(([key, held]): Desk => {
        const [first] = held;
        const talk = first
          ? talks.find(({ entityUuid }) => held.some(({ uuid, topicUuid }) => [uuid, topicUuid].includes(entityUuid)))
          : taskless;
        const lastActiveAt = talk?.heardAt ?? first?.lastActiveAt ?? null;
        const isBusy = lastActiveAt !== null && Date.parse(time) - Date.parse(lastActiveAt) < BUSY_SECONDS * 1000;
        const tasks = new Map(
          held.map((seat) => [seat.uuid, withClippedTitle(pick(seat, "uuid", "key", "title", "status"))]),
        );
        return {
          key,
          agent,
          session: first?.sessionName ? { uuid: key, name: first.sessionName } : null,
          online,
          limitedUntil,
          state: stateOf(held, isBusy),
          tasks: [...tasks.values()],
          topic: talk?.heardAt ? withClippedTitle(pick(talk, "entityType", "entityUuid", "entityKey", "title")) : null,
          job: null,
          conversationUuid: isOwner ? ((talk ?? talks[0])?.uuid ?? null) : null,
          lastActiveAt,
        };
      });
      const ofJobs = running.map(
        (job): Desk => ({
          ...deskOfJob(job, taken),
          agent,
          online,
          limitedUntil,
          conversationUuid: isOwner ? job.conversationUuid : null,
        }),
      );
      return [...ofWorkers, ...ofJobs];
    });
    return { desks };
  },
});
