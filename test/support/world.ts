import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { test as baseTest } from "vitest";
import { secondsFromNow } from "../../src/db/sql.ts";
import { confineTo } from "../../src/db/tenant.ts";
import { hashPassword } from "../../src/features/accounts/secrets.ts";
import { createUser } from "../../src/features/accounts/users.ts";
import { sweepLeases } from "../../src/features/tasks/sweeper.ts";
import { createApp } from "../../src/server/app.ts";
import { type Agent, agentClient, personClient } from "./clients.ts";
import { sharedDatabase } from "./database.ts";

/** A fault is answered with a bare 500, so its cause has to show here. */
const faultLog = pino({ level: "error" });

export const PASSWORD = "a password for tests";
const passwordHash = hashPassword(PASSWORD);

export const LONG_ENOUGH =
  "This document says what is to be built and why, in enough words to pass validation. ".repeat(2);

/** A company of its own on this worker's database, with its admin signed in and one project. */
export async function createWorld() {
  const database = await sharedDatabase();
  const app = createApp({ database, log: faultLog, publicUrl: undefined, webRoot: undefined });
  const send = async (path: string, init?: RequestInit) => app.request(`http://localhost${path}`, init);
  const company = await database.db
    .insertInto("companies")
    .values({ name: "Test" })
    .returning("uuid")
    .executeTakeFirstOrThrow();
  const db = confineTo(company.uuid, database.db);

  async function person({ name = "Colleague", isAdmin = false } = {}) {
    const email = `${randomUUID()}@example.test`;
    await createUser(db, { email, name, isAdmin, passwordHash: await passwordHash });
    return personClient(send, email, PASSWORD);
  }

  const lead = await person({ name: "Lead", isAdmin: true });
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Project" });
  let agents = 0;

  const world = {
    send,
    /** Only for what no call can do, such as making time pass. */
    db,
    lead,
    projectUuid: projectUuid as string,
    person,

    /** An agent with a preset ("developer", "pm", "admin"), or with exactly the listed permissions. */
    async agent(
      rights: string | string[] = "developer",
      { name = `Agent ${++agents}`, owner = lead } = {},
    ): Promise<Agent> {
      const grants = typeof rights === "string" ? { roles: [rights] } : { permissions: rights };
      const { uuid } = await owner.api.createAgent({ name, ...grants });
      const { key } = await owner.api.createApiKey({ agentUuid: uuid });
      return agentClient(send, { uuid, name, key });
    },

    setPolicy: (policy: object) => lead.api.updateProject({ projectUuid, policy }),

    /** An open task that the lead made, with one required criterion unless `fields` says otherwise. Returns its uuid. */
    async task(fields: object = {}, where: object = {}): Promise<string> {
      const task = { title: "Task", acceptanceCriteriaItems: [{ description: "It works" }], ...fields };
      return (await lead.api.createTasks({ projectUuid, tasks: [task], ...where })).tasks[0].uuid;
    },

    /** An idea that `pm` holds, with its elaboration skipped. Returns its uuid. */
    async elaboratedIdea(pm: Agent, fields: object = {}): Promise<string> {
      const { uuid: ideaUuid } = await lead.api.createIdea({ projectUuid, title: "Idea", ...fields });
      await pm.api.claimIdea({ ideaUuid });
      await pm.api.skipElaboration({ ideaUuid, reason: "It is clear." });
      return ideaUuid;
    },

    /** A valid draft proposal by `pm` on a new idea, with one document and one task unless `fields` says otherwise. */
    async draftProposal(pm: Agent, fields: object = {}): Promise<{ proposalUuid: string; ideaUuid: string }> {
      const ideaUuid = await world.elaboratedIdea(pm);
      const { uuid } = await pm.api.createProposal({
        projectUuid,
        title: "Proposal",
        inputType: "idea",
        inputUuids: [ideaUuid],
        documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
        taskDrafts: [{ title: "Task", acceptanceCriteriaItems: [{ description: "It works" }] }],
        ...fields,
      });
      return { proposalUuid: uuid, ideaUuid };
    },

    /** Makes the task's lease or reservation end a second ago, without sweeping. */
    async ageLease(taskUuid: string) {
      for (const column of ["leaseEndsAt", "reservedUntil"] as const) {
        await db
          .updateTable("tasks")
          .set(column, secondsFromNow(-1))
          .where("uuid", "=", taskUuid)
          .where(column, "is not", null)
          .execute();
      }
    },

    sweep: () => sweepLeases(database.db),

    async lapse(taskUuid: string) {
      await world.ageLease(taskUuid);
      await world.sweep();
    },

    /** What the audit trail holds about a record, oldest first. */
    async activity(targetUuid: string, inProject: string = projectUuid) {
      return (await lead.api.listActivity({ projectUuid: inProject, targetUuid, pageSize: 100 })).rows.reverse();
    },
  };
  return world;
}

export type World = Awaited<ReturnType<typeof createWorld>>;

export const test = baseTest.extend<{ world: World }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  world: async ({}, use) => use(await createWorld()),
});
