import type { ChangeFrame, EventFrame, NotificationFrame, OutputFrame, PresenceFrame } from "../../contract/frames.ts";
import { permissionToRead } from "../../contract/permissions.ts";
import { type Caller, can, isPerson } from "../../core/caller.ts";
import type { Db } from "../../db/tables.ts";
import type { PositionedEvent } from "./feed.ts";
import { countUnread } from "./unread-count.ts";

/** What one stream shows of a company's events. */
export interface View {
  framesOf(events: PositionedEvent[]): Promise<{ position: number; frame: EventFrame | NotificationFrame }[]>;
  /** Whether it passes on a frame that is not stored. */
  showsPresence(frame: PresenceFrame | OutputFrame): boolean;
}

function mayRead(caller: Caller, { entityType }: ChangeFrame | PresenceFrame): boolean {
  if (entityType === "agent" || entityType === "session" || entityType === "user") return isPerson(caller);
  return can(caller, permissionToRead(entityType));
}

export function changesView(caller: Caller, projectUuid: string | undefined): View {
  const shows = (frame: ChangeFrame | PresenceFrame): boolean =>
    mayRead(caller, frame) && (!projectUuid || frame.projectUuid === projectUuid);
  return {
    framesOf: async (events) =>
      events.flatMap(({ position, payload: frame }) =>
        frame.type === "change" && shows(frame) ? { position, frame } : [],
      ),
    showsPresence: (frame) => frame.type === "presence" && shows(frame),
  };
}

/** `unreadCount` is counted when a frame is sent, so a replayed frame carries today's count. */
export function notificationsView(caller: Caller, db: Db): View {
  return {
    async framesOf(events) {
      const own = events.flatMap(({ position, payload }) =>
        payload.type !== "change" && payload.recipientUuid === caller.uuid ? { position, payload } : [],
      );
      const counts = own.some(({ payload }) => payload.type !== "agent_update");
      const unreadCount = counts ? await countUnread(db, caller.uuid) : 0;
      return own.map(({ position, payload: { recipientUuid, ...news } }) => ({
        position,
        frame: news.type === "agent_update" ? news : { ...news, unreadCount },
      }));
    },
    showsPresence: (frame) => frame.type === "output" && frame.ownerUuid === caller.uuid,
  };
}
