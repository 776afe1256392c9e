import { sql } from "kysely";
import type { InboxKind } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, countOf } from "../../db/sql.ts";
import { pausesBehind } from "../dispatch/conversations/pauses-behind.ts";
import { leftToAgents } from "../dispatch/delivery/left-to-agents.ts";
import { type InboxItem, waitingForCaller } from "../inbox/inbox.ts";

/** A person's Inbox as a webhook sees it. The Inbox is not stored, so this says what makes an item the same as before. */

export interface WaitingItem {
  item: InboxItem;
  /** An item that shares one of these with an item seen earlier is that item. */
  marks: string[];
  /** An agent is about to decide it, so it may never need the person. */
  isLeftToAgents: boolean;
}

/** By uuid, for tasks, proposals and ideas: what has changed if it has left the Inbox and come back between two looks. */
async function readOccasions({ db }: Context, items: InboxItem[]): Promise<Map<string, string>> {
  const uuids = (...kinds: InboxKind[]) =>
    anyOf(items.flatMap(({ kind, entityUuid }) => (kinds.includes(kind) ? entityUuid : [])));
  const tasks = db
    .selectFrom("tasks")
    .select((eb) => [
      "uuid",
      sql<string>`case when "needsHuman" is null then round::text else concat_ws('/', "needsHuman",
        ${countOf(eb.selectFrom("attempts").whereRef("taskUuid", "=", "tasks.uuid"))},
        md5(question ->> 'text')) end`.as("occasion"),
    ])
    .where("uuid", "=", uuids("verify_work", "question", "needs_human"));
  const proposals = db
    .selectFrom("proposals")
    .select(["uuid", sql<string>`submission::text`.as("occasion")])
    .where("uuid", "=", uuids("review_proposal"));
  const ideas = db
    .selectFrom("elaboration_rounds")
    .select(["ideaUuid as uuid", sql<string>`max("roundNumber")::text`.as("occasion")])
    .where("ideaUuid", "=", uuids("answer_questions"))
    .groupBy("ideaUuid");
  const rows = await tasks.unionAll(proposals).unionAll(ideas).execute();
  return new Map(rows.map(({ uuid, occasion }) => [uuid, occasion]));
}

const DECIDED_BY_AGENTS: InboxKind[] = ["answer_questions", "review_proposal", "verify_work"];
const HAS_OCCASION: InboxKind[] = [...DECIDED_BY_AGENTS, "question", "needs_human"];

export async function readWaitingItems(context: Context): Promise<WaitingItem[]> {
  const items = await waitingForCaller(context);
  if (items.length === 0) return [];
  const mayBeLeft = (item: InboxItem): boolean => DECIDED_BY_AGENTS.includes(item.kind) && !item.waitsBecause;
  const left = await leftToAgents(context, items.filter(mayBeLeft));
  const occasions = await readOccasions(context, items);
  const pauses = items.some(({ kind }) => kind === "agent_stopped") ? await pausesBehind(context) : undefined;

  function marksOf({ kind, entityUuid, conversationUuid }: InboxItem): string[] {
    if (kind === "agent_stopped") return pauses?.get(conversationUuid ?? "") ?? [];
    if (HAS_OCCASION.includes(kind)) return [`${entityUuid}/${occasions.get(entityUuid)}`];
    return [conversationUuid ?? entityUuid];
  }
  return items.map((item) => ({
    item,
    marks: marksOf(item).map((mark) => `${item.kind}/${mark}`),
    isLeftToAgents: mayBeLeft(item) && left.has(item.entityUuid),
  }));
}
