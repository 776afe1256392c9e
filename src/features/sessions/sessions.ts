import { jsonArrayFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { withClippedName } from "../../contract/text.ts";
import { SESSION_STATUSES } from "../../contract/vocabulary.ts";
import { can, requireAgent } from "../../core/caller.ts";
import { longText, title, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import { isoTime, now } from "../../db/sql.ts";
import { actorOf } from "../accounts/actors.ts";
import { requireOwnAgent } from "../accounts/agents.ts";
import { findTarget } from "../targets.ts";
import { sessionChanged, sessionIsFresh, useSession } from "./lookup.ts";

export const sessionInput = z.object({ sessionUuid: uuidOf("Session") });

function sessionsWithCheckins({ db, caller }: Context) {
  return db
    .selectFrom("sessions")
    .select(["uuid", "agentUuid", "name", "description", "status", "lastActiveAt", "createdAt", "updatedAt"])
    .select((eb) =>
      jsonArrayFrom(
        eb
          .selectFrom("checkins")
          .innerJoin("tasks", "tasks.uuid", "checkins.taskUuid")
          .select(["taskUuid", "tasks.projectUuid", "checkoutAt"])
          .$if(can(caller, "task:read"), (checkins) => checkins.select("tasks.title as taskTitle"))
          .select((checkin) => isoTime(checkin.ref("checkinAt")).as("checkinAt"))
          .whereRef("sessionUuid", "=", "sessions.uuid")
          .where("checkoutAt", "is", null)
          .orderBy("checkins.checkinAt", "desc"),
      ).as("checkins"),
    );
}

export const createSession = operation({
  tool: "chorus_create_session",
  route: "POST /sessions",
  description:
    "Start a named worker session. Give each parallel worker its own, so that they are told apart on one key.",
  permission: null,
  effect: "write",
  input: z.object({ name: title, description: longText.optional() }),
  async run(context, fields) {
    requireAgent(context.caller);
    const session = await context.db
      .insertInto("sessions")
      .values({ ...fields, agentUuid: context.caller.uuid })
      .returning(["uuid", "name", "status"])
      .executeTakeFirstOrThrow();
    sessionChanged(context, session.uuid, "created");
    return session;
  },
});

export const listSessions = operation({
  tool: "chorus_list_sessions",
  route: "GET /sessions",
  description: "List your sessions, newest first.",
  permission: null,
  effect: "read",
  input: z.object({ status: z.enum(SESSION_STATUSES).optional(), name: title.optional().describe("Exact."), ...paged }),
  list: "sessions",
  async run({ db, caller }, { status, name, ...paging }) {
    const sessions = db
      .selectFrom("sessions")
      .select(["uuid", "name", "status", "agentUuid", "createdAt", "lastActiveAt"])
      .where((eb) => eb.and({ agentUuid: caller.uuid, status, name }))
      .orderBy("seq", "desc");
    return mapRows(await pageOf(sessions, paging), withClippedName);
  },
});

export const getSession = operation({
  tool: "chorus_get_session",
  route: "GET /sessions/:sessionUuid",
  description: "Read one of your sessions, with the tasks it is checked in to.",
  permission: null,
  effect: "read",
  input: sessionInput,
  async run(context, { sessionUuid }) {
    await useSession(context, sessionUuid);
    return sessionsWithCheckins(context).where("uuid", "=", sessionUuid).executeTakeFirstOrThrow();
  },
});

export const reopenSession = operation({
  tool: "chorus_reopen_session",
  route: "POST /sessions/:sessionUuid/reopen",
  description: "Make a closed session active again. Its old check-ins stay ended.",
  permission: null,
  effect: "write",
  input: sessionInput,
  async run(context, { sessionUuid }) {
    await useSession(context, sessionUuid);
    sessionChanged(context, sessionUuid);
    return context.db
      .updateTable("sessions")
      .set({ status: "active", lastActiveAt: now, updatedAt: now })
      .where("uuid", "=", sessionUuid)
      .returning(["uuid", "status"])
      .executeTakeFirstOrThrow();
  },
});

export const listAgentSessions = operation({
  route: "GET /agents/:agentUuid/sessions",
  description: "The sessions of your agent, newest first, without those that have been silent for an hour.",
  permission: "people",
  effect: "read",
  input: z.object({ agentUuid: uuidOf("Agent"), includeStale: z.boolean().default(false), ...paged }),
  list: "sessions",
  async run(context, { agentUuid, includeStale, ...paging }) {
    await requireOwnAgent(context, agentUuid);
    const sessions = sessionsWithCheckins(context).where("agentUuid", "=", agentUuid).orderBy("seq", "desc");
    return pageOf(includeStale ? sessions : sessions.where(sessionIsFresh), paging);
  },
});

export const listTaskSessions = operation({
  route: "GET /tasks/:taskUuid/sessions",
  description: "The workers that are checked in to a task, without those that have been silent for an hour.",
  permission: "task:read",
  effect: "read",
  input: z.object({ taskUuid: uuidOf("Task") }),
  async run(context, { taskUuid: uuid }) {
    await findTarget(context, "task", uuid);
    const sessions = await context.db
      .selectFrom("checkins")
      .innerJoin("sessions", "sessions.uuid", "checkins.sessionUuid")
      .select((eb) => [
        "sessions.uuid",
        "sessions.name",
        actorOf(eb.ref("sessions.agentUuid")).as("agent"),
        "checkinAt",
        "lastActiveAt",
      ])
      .where("taskUuid", "=", uuid)
      .where("checkoutAt", "is", null)
      .where(sessionIsFresh)
      .orderBy("checkinAt")
      .execute();
    return { sessions };
  },
});
