import { z } from "zod";
import type { Hold } from "../../contract/delivery.ts";
import { touch } from "../../core/events.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { json, now } from "../../db/sql.ts";
import { findRepository, type RepositoryRow } from "./repositories.ts";

/** A broken base holds its repository: no build, check, review or merge starts there until it is lifted. */

function announceHold(context: Context, { projectUuid }: Hold): void {
  touch(context, { type: "project", uuid: projectUuid, projectUuid });
}

/** The first cause stands, so that jobs which meet the same fault make one item in the Inbox. */
export async function holdRepository(context: Context, uuid: string, hold: Hold): Promise<void> {
  const { db } = context;
  const unheld = db.updateTable("repositories").where("uuid", "=", uuid).where("heldAt", "is", null);
  await later(db, unheld.set({ hold: json(hold), heldAt: now, goOn: false }));
  announceHold(context, hold);
}

export async function liftHold(context: Context, { uuid, hold }: RepositoryRow, goOn: boolean): Promise<void> {
  const { db } = context;
  if (!hold) return;
  await later(db, db.updateTable("repositories").set({ hold: null, heldAt: null, goOn }).where("uuid", "=", uuid));
  announceHold(context, hold);
}

export const resumeRepository = operation({
  route: "POST /repositories/:repositoryUuid/resume",
  description: "Let the work in a repository go on, which was held because its base is broken.",
  permission: "people",
  effect: "write",
  input: z.object({
    repositoryUuid: uuidOf("Repository"),
    goOn: z
      .boolean()
      .default(true)
      .describe("Default true: workers get the fault to mend. With false, the same fault holds it again."),
  }),
  async run(context, { repositoryUuid: uuid, goOn }) {
    await liftHold(context, await findRepository(context, uuid), goOn);
    return { uuid };
  },
});
