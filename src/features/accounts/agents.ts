import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { distinct, pick } from "../../contract/collections.ts";
import { effectivePermissions, PERMISSIONS, type Permission, presetOf } from "../../contract/permissions.ts";
import { quoted } from "../../contract/text.ts";
import { expected, requireUnchanged } from "../../core/edit-conflicts.ts";
import { FOR_PROGRAMS, findOne, forbidden } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import { listOf, longText, textUpTo, title, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import { isoTime, sub } from "../../db/sql.ts";
import { forgetRepliesOf } from "../replies/kept-replies.ts";
import { actorOf, createActor } from "./actors.ts";

const grants = listOf(textUpTo(64).trim().toLowerCase(), 64);

const agentFields = {
  name: title,
  roles: grants.describe("Presets: developer_agent, pm_agent, admin_agent."),
  permissions: grants.describe("Further cells of the grid, such as task:admin."),
  persona: longText.nullable(),
  systemPrompt: longText.nullable(),
};

function warnOfUnknownGrants(
  { warn }: Context,
  { roles = [], permissions = [] }: { roles?: string[]; permissions?: string[] },
): void {
  const unknown = [
    ...roles.filter((role) => !presetOf(role)),
    ...permissions.filter((given) => !PERMISSIONS.some((permission) => permission === given)),
  ];
  if (unknown.length > 0)
    warn(FOR_PROGRAMS, `These name no preset or permission, and grant nothing: ${distinct(unknown).join(", ")}.`);
}

const keysOfAgent = sub
  .selectFrom("api_keys as key")
  .select(["key.uuid", "key.name", "key.prefix"])
  .select((eb) => [
    isoTime(eb.ref("key.createdAt")).as("createdAt"),
    isoTime(eb.ref("key.lastUsedAt")).as("lastUsedAt"),
    isoTime(eb.ref("key.expiresAt")).as("expiresAt"),
    isoTime(eb.ref("key.revokedAt")).as("revokedAt"),
  ])
  .where("key.agentUuid", "=", sql.ref<string>("agents.uuid"))
  .orderBy("key.seq", "desc");

/** The caller's own agents. The company's admin sees all of them, in order to revoke keys. */
function visibleAgents({ db, caller }: Context) {
  return db
    .selectFrom("agents")
    .innerJoin("actors", "actors.uuid", "agents.uuid")
    .select(["actors.uuid", "name", "roles", "permissions", "persona", "systemPrompt", "lastActiveAt", "createdAt"])
    .select((eb) => [actorOf(eb.ref("actors.ownerUuid")).as("owner"), jsonArrayFrom(keysOfAgent).as("keys")])
    .where("removedAt", "is", null)
    .$if(!caller.isAdmin, (query) => query.where("ownerUuid", "=", caller.uuid));
}

function withEffectivePermissions<Row extends { roles: string[]; permissions: string[] }>(
  row: Row,
): Row & { effectivePermissions: Permission[] } {
  return { ...row, effectivePermissions: effectivePermissions(row.roles, row.permissions) };
}

async function readAgent(context: Context, uuid: string) {
  return withEffectivePermissions(await findOne(visibleAgents(context).where("agents.uuid", "=", uuid), "Agent"));
}

/** An agent, its keys and its sessions are its owner's alone to change. */
export async function requireOwnAgent({ db, caller }: Context, uuid: string): Promise<void> {
  const query = db
    .selectFrom("actors")
    .select(["name", "ownerUuid"])
    .where((eb) => eb.and({ uuid, type: "agent" }))
    .where("removedAt", "is", null);
  const agent = await findOne(query, "Agent");
  if (agent.ownerUuid !== caller.uuid)
    throw forbidden(
      { id: "not_agents_owner", name: agent.name },
      `Only its owner can do this for the agent ${quoted(agent.name)}. Ask them.`,
    );
}

export function agentChanged(context: Context, uuid: string, action?: "created" | "deleted"): void {
  touch(context, { type: "agent", uuid, projectUuid: null }, action);
}

export const listAgents = operation({
  route: "GET /agents",
  description: "Your agents with their keys, newest first. The company's admin sees everyone's.",
  permission: "people",
  effect: "read",
  input: z.object(paged),
  list: "agents",
  run: async (context, paging) =>
    mapRows(await pageOf(visibleAgents(context).orderBy("seq", "desc"), paging), withEffectivePermissions),
});

export const getAgent = operation({
  route: "GET /agents/:agentUuid",
  description: "One of your agents, with its keys.",
  permission: "people",
  effect: "read",
  input: z.object({ agentUuid: uuidOf("Agent") }),
  run: (context, { agentUuid }) => readAgent(context, agentUuid),
});

export const createAgent = operation({
  route: "POST /agents",
  description: "Create an agent that you own. It holds the union of its roles and permissions.",
  permission: "people",
  effect: "write",
  input: z.object(agentFields).partial().extend({ name: title }),
  async run(context, { name, roles = [], permissions = [], persona, systemPrompt }) {
    const { db, caller } = context;
    warnOfUnknownGrants(context, { roles, permissions });
    const uuid = await createActor(db, { type: "agent", name, ownerUuid: caller.uuid });
    await db.insertInto("agents").values({ uuid, roles, permissions, persona, systemPrompt }).execute();
    agentChanged(context, uuid, "created");
    return readAgent(context, uuid);
  },
});

export const updateAgent = operation({
  route: "PATCH /agents/:agentUuid",
  description: "Change the given fields of your agent. Its keys stay valid, and its next request has the new rights.",
  permission: "people",
  effect: "overwrite",
  input: z
    .object(agentFields)
    .partial()
    .extend({ agentUuid: uuidOf("Agent"), expected }),
  async run(context, { agentUuid: uuid, name, expected, ...settings }) {
    const { db } = context;
    await requireOwnAgent(context, uuid);
    await db.selectFrom("agents").select("uuid").where("uuid", "=", uuid).forNoKeyUpdate().execute();
    requireUnchanged(
      expected,
      pick(await readAgent(context, uuid), "name", "roles", "permissions", "persona", "systemPrompt"),
    );
    warnOfUnknownGrants(context, settings);
    if (name) await db.updateTable("actors").set({ name }).where("uuid", "=", uuid).execute();
    await db
      .updateTable("agents")
      .set({ uuid, ...settings })
      .where("uuid", "=", uuid)
      .execute();
    if (settings.roles || settings.permissions) await forgetRepliesOf(db, uuid);
    agentChanged(context, uuid);
    return readAgent(context, uuid);
  },
});
