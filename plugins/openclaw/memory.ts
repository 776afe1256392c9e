import { randomBytes } from "node:crypto";
import type { Message } from "./api.ts";

export type Reminder = Promise<string | undefined>;

/** What the plugin knows of one of OpenClaw's sessions. */
export interface Session {
  parentKey?: string;
  /** Decided by a subagent's first prompt. */
  isReviewer?: boolean;
  /** The start context, once a check-in has succeeded. */
  context?: { sessionId: string | undefined; text: string };
  /** Whether its latest run is a heartbeat or a scheduled job that has worked on no task. */
  isOnErrand?: boolean;
  /** What renews the lease of each task that it works on, by the task's uuid or key. */
  renewals: Map<string, object>;
  /** Reminders for the next tool result that the model sees. */
  due: Reminder[];
  /** Tool calls whose reminder has been dealt with. */
  reminded: Set<string>;
}

export interface LiveTurn {
  signal: AbortSignal;
  hearMessage(message: Message): void;
}

interface Memory {
  sessions: Map<string, Session>;
  /** By conversation. */
  turns: Map<string, LiveTurn>;
}

const REMEMBERED_SESSIONS = 2000;
const CONVERSATION_KEY = /^(?:agent:[^:]+:)?chorus:([\da-f-]{36})(:\w+)?$/;

// OpenClaw loads a plugin several times in one process, and gives its hooks and its service to different copies.
const slot = Symbol.for("chorus.openclaw");
const shared = globalThis as { [slot]?: Memory };
shared[slot] ??= { sessions: new Map(), turns: new Map() };
const { sessions, turns } = shared[slot];

export { turns };

/** A gateway runs for months, so the session that has been quiet for longest makes room. */
export function sessionOf(key = ""): Session {
  const session = sessions.get(key) ?? { renewals: new Map(), due: [], reminded: new Set() };
  sessions.delete(key);
  sessions.set(key, session);
  for (const oldest of sessions.keys()) {
    if (sessions.size <= REMEMBERED_SESSIONS) break;
    sessions.delete(oldest);
  }
  return session;
}

export function isSubagent(key = ""): boolean {
  return key.includes(":subagent:") || sessions.get(key)?.parentKey !== undefined;
}

/** The sessions of the subagents that this one started. */
export function childrenOf(key: string): string[] {
  return [...sessions].filter(([, { parentKey }]) => parentKey === key).map(([childKey]) => childKey);
}

/**
 * The key of a conversation's session: the one that had the key `resumed`, or else a new one. Without an agent, OpenClaw
 * takes its default one.
 */
export function keyOfConversation(conversationUuid: string, resumed: string | undefined, agentId?: string): string {
  const suffix = resumed ? (CONVERSATION_KEY.exec(resumed)?.[2] ?? "") : `:${randomBytes(4).toString("hex")}`;
  return `${agentId ? `agent:${agentId}:` : ""}chorus:${conversationUuid}${suffix}`;
}

/** The conversation that this session, or the one that started it, belongs to. */
export function conversationOf(key: string | undefined): string | undefined {
  if (key === undefined) return undefined;
  return CONVERSATION_KEY.exec(key)?.[1] ?? conversationOf(sessions.get(key)?.parentKey);
}

export function turnOf(key: string | undefined): LiveTurn | undefined {
  return turns.get(conversationOf(key) ?? "");
}

/** OpenClaw can start a run by itself, as when a subagent ends. Outside a turn, no limit of Chorus would bind it. */
export function isOutOfTurn(key: string | undefined): boolean {
  return conversationOf(key) !== undefined && turnOf(key)?.signal.aborted !== false;
}
