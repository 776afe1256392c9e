import { useRouter } from "@tanstack/react-router";
import { useEffect, useEffectEvent } from "react";
import type { NotificationFrame } from "../../../src/features/events/frames.ts";
import { follow } from "../live/follow.ts";
import { usePreference } from "../ui/stored-state.ts";
import { openNotifications } from "./bell.tsx";
import { refreshNotifications } from "./reads.ts";

const GATHER_MS = 200;

export function useToastsWanted(): ReturnType<typeof usePreference<boolean>> {
  return usePreference("notifications.toasts", true);
}

/** Keeps the bell current while the caller is mounted, and announces what arrives. */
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
      if (frame.type === "new_notification") arrived.push(frame.notificationUuid);
      if (isGathering || frame.type === "ping") return;
      isGathering = true;
      setTimeout(() => {
        isGathering = false;
        flush(arrived.splice(0));
      }, GATHER_MS);
    });
  }, []);
}
