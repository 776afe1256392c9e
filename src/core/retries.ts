import { createHash } from "node:crypto";
import type { Warning } from "../contract/reasons.ts";
import { json, now, secondsFromNow } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";
import { FOR_PROGRAMS, refusal } from "./errors.ts";
import type { Context, Operation } from "./operation.ts";

const REMEMBERED_SECONDS = 24 * 60 * 60;

interface Request {
  requestId: string;
  operation: Operation;
  input: Record<string, unknown>;
  /** The call's warnings so far. A retry gets those of the first call added. */
  warnings: Warning[];
}

function uuidIn(result: object): string {
  return (result as { uuid: string }).uuid;
}

/** Deletes every company's results that no retry can ask for any more. */
export async function forgetOldRequests(db: Db): Promise<void> {
  await db.deleteFrom("requests").where("createdAt", "<", secondsFromNow(-REMEMBERED_SECONDS)).execute();
}

/**
 * Runs an operation once for each request id. The id is taken inside the call's transaction: a racing retry
 * waits on that row and then reads the result, and a refusal rolls the row back with everything else.
 */
export async function runOnce(context: Context, { requestId, operation, input, warnings }: Request): Promise<object> {
  const { db, caller } = context;
  const key = {
    actorUuid: caller.uuid,
    session: typeof input.sessionUuid === "string" ? input.sessionUuid : "",
    requestId,
  };
  const fingerprint = createHash("sha256")
    .update(JSON.stringify([operation.route, { ...input, requestId: undefined }]))
    .digest("base64url");

  const taken = await db
    .insertInto("requests")
    .values({ ...key, fingerprint })
    .onConflict((existing) =>
      existing
        .columns(["actorUuid", "session", "requestId"])
        .doUpdateSet({ fingerprint, outcome: null, createdAt: now })
        .where("requests.createdAt", "<", secondsFromNow(-REMEMBERED_SECONDS)),
    )
    .returning("requestId")
    .executeTakeFirst();

  async function runAndRemember(): Promise<object> {
    const result = await operation.run(context, input);
    const kept = operation.secret ? { uuid: uuidIn(result) } : result;
    await db
      .updateTable("requests")
      .set({ outcome: json({ result: kept, warnings }) })
      .where((eb) => eb.and(key))
      .execute();
    return result;
  }

  if (taken) return runAndRemember();

  const first = await db
    .selectFrom("requests")
    .select(["fingerprint", "outcome"])
    .where((eb) => eb.and(key))
    .executeTakeFirstOrThrow();
  if (first.fingerprint !== fingerprint || !first.outcome) {
    throw refusal(
      "request_id_reused",
      FOR_PROGRAMS,
      "This requestId was used for a call with other arguments. Send a new one.",
    );
  }
  if (operation.secret) {
    await operation.secret.withdraw(context, uuidIn(first.outcome.result));
    return runAndRemember();
  }
  await operation.confirmReplay?.(context, first.outcome.result);
  warnings.push(...first.outcome.warnings.map((stored) => (typeof stored === "string" ? { message: stored } : stored)));
  return first.outcome.result;
}
