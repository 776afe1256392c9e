import { useRouter } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import type { NotificationFrame } from "../../../src/contract/frames.ts";
import { noteChange } from "../live/changes.ts";
import { follow } from "../live/follow.ts";
import { usePreference } from "../ui/stored-state.ts";
import { openNotifications } from "./bell.tsx";
import { refreshNotifications } from "./reads.ts";

const GATHER_MS = 200;

const ABOUT_THE_BELL: NotificationFrame["type"][] = ["ready", "reset", "new_notification", "count_update"];

function noteAgentNews(frame: NotificationFrame): void {
  if (frame.type === "agent_update" || frame.type === "reset") noteChange({ entityType: "own_agents" });
  // Output is not replayed, so a stream that opens may have missed some.
  if (frame.type === "ready") noteChange({ entityType: "missed_output" });
  if (frame.type === "output")
    for (const entityUuid of [frame.turnUuid, frame.conversationUuid]) noteChange({ entityUuid });
}

export function useToastsWanted(): ReturnType<typeof usePreference<boolean>> {
  return usePreference("notifications.toasts", true);
}

/** Keeps the bell and the person's own agents current while the caller is mounted, and announces what arrives. */
export function useLiveNotifications(): void {
  const router = useRouter();
  const [wantsToasts] = useToastsWanted();

  const flush = useEffectEvent((arrived: string[]) => {
    refreshNotifications();
    if (!wantsToasts || arrived.length === 0) return;
    // A toast that fails is not worth an error, since the bell has the same news.
    import("./toast.tsx")
      .then(({ announce }) =>
        announce(arrived, { go: (href) => router.navigate({ href }), showAll: openNotifications }),
      )
      .catch(() => {});
  });

  useEffect(() => {
    let isGathering = false;
    const arrived: string[] = [];
    return follow<NotificationFrame>("/api/events/notifications", (frame) => {
      noteAgentNews(frame);
      if (frame.type === "new_notification") arrived.push(frame.notificationUuid);
      if (isGathering || !ABOUT_THE_BELL.includes(frame.type)) return;
      isGathering = true;
      setTimeout(() => {
        isGathering = false;
        flush(arrived.splice(0));
      }, GATHER_MS);
    });
  }, []);
}
