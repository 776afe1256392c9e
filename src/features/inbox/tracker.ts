import { sql } from "kysely";
import { z } from "zod";
import { distinct, groupBy, uuidsOf } from "../../contract/collections.ts";
import { groupOf, IDEA_GROUPS, type IdeaGroup } from "../../contract/idea-groups.ts";
import { withClippedTitle } from "../../contract/text.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { paged } from "../../core/paging.ts";
import { anyOf } from "../../db/sql.ts";
import { actorOf } from "../accounts/actors.ts";
import { ideasBehind } from "../ideas/building.ts";
import { withProgress } from "../ideas/progress.ts";
import { ideaRows, titleOfParent } from "../ideas/reading.ts";
import { findProject } from "../projects/lookup.ts";
import { type InboxItem, waitingForCaller } from "./inbox.ts";

/** A project's ideas as a person follows them. What waits for that person is read from their Inbox, and nowhere else. */

interface Wait
  extends Pick<InboxItem, "kind" | "entityType" | "entityUuid" | "entityKey" | "title" | "conversationUuid"> {
  ideaUuid: string;
}

const projectUuid = uuidOf("Project");

/** Each item that needs the caller, once for each of the project's ideas that it belongs to, in the Inbox's order. */
async function waitsIn(context: Context, projectUuid: string): Promise<Wait[]> {
  const items = await waitingForCaller(context);
  if (items.length === 0) return [];
  const { db } = context;
  const uuids = distinct(items.map(({ entityUuid }) => entityUuid));
  const behind = ideasBehind(sql.ref("item.uuid")).select("ideas.uuid").where("ideas.projectUuid", "=", projectUuid);
  const links = await db
    .selectFrom(sql<{ uuid: string }>`(select unnest(${uuids}::uuid[]) as uuid)`.as("item"))
    .crossJoinLateral(behind.as("idea"))
    .select(["item.uuid as entityUuid", "idea.uuid as ideaUuid"])
    .union(
      db
        .selectFrom("ideas")
        .select(["uuid as entityUuid", "uuid as ideaUuid"])
        .where("projectUuid", "=", projectUuid)
        .where("uuid", "=", anyOf(uuids)),
    )
    .execute();
  const linksOf = groupBy(links, ({ entityUuid }) => entityUuid);
  return items.flatMap(({ kind, entityType, entityUuid, entityKey, title, conversationUuid }) =>
    (linksOf.get(entityUuid) ?? []).map(({ ideaUuid }) => ({
      ideaUuid,
      kind,
      entityType,
      entityUuid,
      entityKey,
      title,
      conversationUuid,
    })),
  );
}

export const listIdeaWaits = operation({
  route: "GET /projects/:projectUuid/ideas/waiting",
  description: "The items of your Inbox that need you and belong to a project's ideas, each with its idea.",
  permission: "people",
  effect: "read",
  input: z.object({ projectUuid }),
  async run(context, { projectUuid }) {
    await findProject(context, projectUuid);
    return { waits: await waitsIn(context, projectUuid) };
  },
});

export const getIdeaTracker = operation({
  route: "GET /projects/:projectUuid/ideas/tracker",
  description:
    "A project's ideas with their assignee, task progress and group, newest first. waitsFor has the kinds of an idea's items in your Inbox, and counts has the size of each group in the whole project.",
  permission: "idea:read",
  effect: "read",
  input: z.object({
    projectUuid,
    grouped: z.boolean().default(false).describe("Orders by group first, starting with what waits for you."),
    ...paged,
  }),
  list: "ideas",
  async run(context, { projectUuid, grouped, page, pageSize }) {
    await findProject(context, projectUuid);
    const waitsOf = groupBy(await waitsIn(context, projectUuid), ({ ideaUuid }) => ideaUuid);
    // An idea's group is not stored, so counting the groups takes the progress of every idea.
    const everyIdea = await ideaRows(context, projectUuid).clearSelect().select("uuid").execute();
    const ideas = (await withProgress(context, everyIdea)).map((idea) => {
      const waitsFor = distinct((waitsOf.get(idea.uuid) ?? []).map(({ kind }) => kind));
      return { ...idea, waitsFor, group: groupOf(idea.derivedStatus, waitsFor.length > 0) };
    });
    const members = groupBy(ideas, ({ group }) => group);
    const inOrder = grouped ? IDEA_GROUPS.flatMap((group) => members.get(group) ?? []) : ideas;
    const onPage = inOrder.slice((page - 1) * pageSize, page * pageSize);

    const details = await ideaRows(context, projectUuid)
      .select((eb) => ["isContainer", titleOfParent.as("parentTitle"), actorOf(eb.ref("assigneeUuid")).as("assignee")])
      .where("uuid", "=", anyOf(uuidsOf(onPage)))
      .execute();
    const rows = onPage.flatMap((idea) =>
      details.filter(({ uuid }) => uuid === idea.uuid).map((row) => withClippedTitle({ ...row, ...idea })),
    );
    const counts = Object.fromEntries(IDEA_GROUPS.map((group) => [group, members.get(group)?.length ?? 0]));
    return { rows, page, pageSize, total: ideas.length, counts: counts as Record<IdeaGroup, number> };
  },
});
