import { sql } from "kysely";
import { z } from "zod";
import { operation } from "../../core/operation.ts";

export const getMorningReport = operation({
  route: "GET /morning-report",
  description: "What happened since you last looked. An agent gets its owner's report.",
  permission: "task:read",
  effect: "read",
  input: z.object({}),
  async run({ db, caller }) {
    const person = db.selectFrom("users").where("uuid", "=", caller.ownerUuid ?? caller.uuid);
    return { since: (await person.select("reportSeenAt").executeTakeFirst())?.reportSeenAt ?? null };
  },
});

export const markMorningReportSeen = operation({
  route: "POST /morning-report/seen",
  description: "Say that you have read the report. The next one begins there.",
  permission: "people",
  effect: "write",
  input: z.object({}),
  run: ({ db, caller }) =>
    db
      .updateTable("users")
      .set({ reportSeenAt: sql`now()` })
      .where("uuid", "=", caller.uuid)
      .returning("reportSeenAt as since")
      .executeTakeFirstOrThrow(),
});
