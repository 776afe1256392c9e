import { sql } from "kysely";
import { isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, found } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { preparedFor, type Slots } from "../../db/prepared.ts";
import { now, secondsFromNow, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";

export type NamedSession = Pick<RowOf<"sessions">, "uuid" | "agentUuid" | "name" | "status">;

const STALE_SECONDS = 60 * 60;

/** For a query over `sessions`. A session that has been silent for an hour is stale, and people's lists hide it. */
export const sessionIsFresh = sql<boolean>`sessions."lastActiveAt" > ${secondsFromNow(-STALE_SECONDS)}`;

const markActive = preparedFor(
  (db, { uuid, callerUuid }: Slots<{ uuid: string; callerUuid: string }>, byPerson: boolean) => {
    const ownAgents = sub.selectFrom("actors").select("actors.uuid").where("actors.ownerUuid", "=", callerUuid);
    return db
      .updateTable("sessions")
      .set((eb) => ({
        lastActiveAt: byPerson
          ? eb.ref("lastActiveAt")
          : eb.case().when("status", "=", "active").then(now).else(eb.ref("lastActiveAt")).end(),
      }))
      .where("uuid", "=", uuid)
      .where((eb) => (byPerson ? eb("agentUuid", "in", ownAgents) : eb("agentUuid", "=", callerUuid)))
      .returning(["uuid", "agentUuid", "name", "status"]);
  },
);

/**
 * Finds and locks a session of the calling agent, and counts the call as a sign of life.
 * A person reaches the sessions of their own agents, and keeps none of them alive.
 */
function touchSession({ db, caller }: Context, uuid: string): Promise<NamedSession | undefined> {
  return markActive(isPerson(caller)).first(db, { uuid, callerUuid: caller.uuid });
}

export async function useSession(context: Context, uuid: string): Promise<NamedSession> {
  return found(await touchSession(context, uuid), "Session");
}

/** The session that a task call names, which then labels the call's activity. One that is not the caller's is ignored. */
export async function sessionOfCall(context: Context, uuid: string | undefined): Promise<NamedSession | undefined> {
  if (!uuid) return undefined;
  const session = isPerson(context.caller) ? undefined : await touchSession(context, uuid);
  if (!session)
    context.warn(
      FOR_PROGRAMS,
      "Session not found among yours, so sessionUuid was ignored. chorus_list_sessions lists yours.",
    );
  context.session = session;
  return session;
}

export function sessionChanged(context: Context, uuid: string, action?: "created"): void {
  touch(context, { type: "session", uuid, projectUuid: null }, action);
}
