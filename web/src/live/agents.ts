import type { NotificationFrame } from "../../../src/contract/frames.ts";
import { refresh } from "../api/cache.ts";
import type { OperationName } from "../api/types.ts";

const GATHER_MS = 250;

const OF_AGENTS = new Set<unknown>([
  "getConversation",
  "getIdeaUsage",
  "getInbox",
  "getTurnOutput",
  "listDesks",
  "listAgentStates",
  "listConversations",
  "listTurns",
] satisfies OperationName[]);

/** What to read again: the uuids of turns and conversations, the name of a read, or "all". */
const news = new Set<unknown>();

function flush(): void {
  const heard = new Set(news);
  news.clear();
  refresh(
    ({ queryKey: [name, input] }) =>
      OF_AGENTS.has(name) && ["all", name, ...Object.values(input ?? {})].some((word) => heard.has(word)),
  );
}

/** Keeps the reads about the person's own agents current. */
export function noteAgentNews(frame: NotificationFrame): void {
  if (news.size === 0) setTimeout(flush, GATHER_MS);
  if (frame.type === "output") news.add(frame.turnUuid).add(frame.conversationUuid);
  else news.add(frame.type === "ready" ? "getTurnOutput" : "all");
}
