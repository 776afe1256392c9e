import { sql } from "kysely";
import { z } from "zod";
import type { Page } from "../../contract/api.ts";
import { uuidsOf } from "../../contract/collections.ts";
import { clipTitle, isBlank } from "../../contract/text.ts";
import { type ActorType, RESOLVED, TARGET_TYPES, type TargetType } from "../../contract/vocabulary.ts";
import { isPerson, requirePermission } from "../../core/caller.ts";
import { positiveInteger, textUpTo, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { MAX_PAGE_SIZE, mapRows, pageOf } from "../../core/paging.ts";
import { anyOf, countOf, literals, sub } from "../../db/sql.ts";
import { isOnline } from "../dispatch/hosts/availability.ts";
import { findTarget } from "../targets.ts";

const SUGGESTED_AGENTS = 5;

interface Mentionable {
  uuid: string;
  name: string;
  type: ActorType;
  email?: string;
  roles?: string[];
  online?: boolean;
  /** How many unfinished tasks the agent holds. */
  activeCount?: number;
}

interface MentionSearch {
  query: string;
  limit: number;
  entityType?: TargetType;
  entityUuid?: string;
  /** Lists the owner's newest agents in place of the matches. */
  suggestAgents?: boolean;
}

const unfinishedTasks = sub
  .selectFrom("tasks")
  .where("assigneeUuid", "=", sql.ref<string>("actors.uuid"))
  .where("status", "not in", literals(RESOLVED));

async function involvedIn(context: Context, type: TargetType, uuid: string): Promise<string[]> {
  requirePermission(context.caller, `${type}:read`);
  const { createdBy, assigneeUuid } = await findTarget(context, type, uuid);
  const commenters = await context.db
    .selectFrom("comments")
    .select("authorUuid as uuid")
    .distinct()
    .where("targetUuid", "=", uuid)
    .execute();
  return [createdBy, assigneeUuid ?? createdBy, ...uuidsOf(commenters)];
}

async function findMentionables(
  context: Context,
  { query, limit, entityType, entityUuid, suggestAgents }: MentionSearch,
): Promise<Page<Mentionable>> {
  const { db, caller } = context;
  const involved = entityType && entityUuid ? await involvedIn(context, entityType, entityUuid) : [];
  const ownerUuid = isPerson(caller) ? caller.uuid : caller.ownerUuid;
  const needle = query.trim();

  const actors = db
    .selectFrom("actors")
    .leftJoin("users", "users.uuid", "actors.uuid")
    .leftJoin("agents", "agents.uuid", "actors.uuid")
    .select(["actors.uuid", "actors.name", "actors.type", "users.email", "agents.roles"])
    .select((eb) => [isOnline(eb.ref("actors.uuid")).as("online"), countOf(unfinishedTasks).as("activeCount")])
    .where("removedAt", "is", null)
    .orderBy((eb) => eb("actors.uuid", "=", anyOf(involved)), "desc");

  const holdsNeedle = (column: string) => sql<boolean>`strpos(lower(${sql.ref(column)}), lower(${needle})) > 0`;
  const matching = actors
    .where((eb) => eb("actors.type", "=", "user").or("ownerUuid", "=", ownerUuid))
    .where((eb) => eb.or([holdsNeedle("actors.name"), holdsNeedle("users.email")]))
    .orderBy("online", "desc")
    .orderBy("actors.name");
  const newestAgents = actors.where("ownerUuid", "=", ownerUuid).orderBy("actors.seq", "desc");
  const page = await (suggestAgents
    ? pageOf(newestAgents, { page: 1, pageSize: Math.min(limit, SUGGESTED_AGENTS) })
    : pageOf(matching, { page: 1, pageSize: limit }));

  return mapRows({ ...page, pageSize: limit }, ({ uuid, name, type, email, roles, online, activeCount }) => ({
    uuid,
    name: clipTitle(name),
    type,
    ...(type === "agent" ? { roles: roles ?? [], online, activeCount } : { email: email ?? undefined }),
  }));
}

const near = { entityType: z.enum(TARGET_TYPES).optional(), entityUuid: uuidOf("Target").optional() };

export const searchMentionables = operation({
  tool: "chorus_search_mentionables",
  route: "GET /mentionables/search",
  description:
    "Find people and your owner's agents by name. Mention one as @[Name](user:<uuid>) or @[Name](agent:<uuid>). With an entity, those involved in it come first.",
  permission: null,
  effect: "read",
  input: z.object({
    query: textUpTo(500),
    limit: positiveInteger.max(MAX_PAGE_SIZE).default(10).describe("Default 10, at most 100."),
    ...near,
  }),
  list: "results",
  run: (context, search) => findMentionables(context, { ...search, suggestAgents: isBlank(search.query) }),
});

export const listMentionables = operation({
  route: "GET /mentionables",
  description:
    "The choices for a mention picker: the company's people and your own agents. Those involved in the record come first, then online agents.",
  permission: null,
  effect: "read",
  input: z.object({ q: textUpTo(500).default(""), limit: positiveInteger.max(50).default(10), ...near }),
  list: "results",
  run: (context, { q, ...search }) => findMentionables(context, { query: q, ...search }),
});
