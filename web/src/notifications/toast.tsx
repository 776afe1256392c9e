import i18next from "i18next";
import { toast } from "sonner";
import { call } from "../api/client.ts";
import { mark } from "./reads.ts";
import { pathOf, wordingOf } from "./wording.ts";

const SHOWN_MS = 6000;
/** Newer ones may have come since the frames did, so the newest alone is not enough. */
const LOOKED_AT = 20;

/** The toast on screen, which later arrivals join. */
let shown: { id: string; count: number } | undefined;
let isListOpen = false;

/** The list shows the same news, so no toast appears until the returned function is called. */
export function holdToasts(): () => void {
  isListOpen = true;
  if (shown) toast.dismiss(shown.id);
  shown = undefined;
  return () => {
    isListOpen = false;
  };
}

interface Ways {
  go(path: string): void;
  showAll(): void;
}

/** However many arrive, there is one toast. Those that were read meanwhile, as in another tab, get none. */
export async function announce(uuids: string[], { go, showAll }: Ways): Promise<void> {
  const { notifications, unreadCount } = await call("listNotifications", { unreadOnly: true, limit: LOOKED_AT });
  const newest = notifications.find(({ uuid }) => uuids.includes(uuid));
  if (!newest || isListOpen) return;

  const t = i18next.getFixedT<["notifications", "shared"]>(null, ["notifications", "shared"]);
  const { sentence, note } = wordingOf(newest, t);
  const id = shown?.id ?? newest.uuid;
  const count = Math.min((shown?.count ?? 0) + uuids.length, unreadCount);
  const isSeveral = count > 1;
  shown = { id, count };

  function forget(): void {
    if (shown?.id === id) shown = undefined;
  }

  const open = (): void => {
    forget();
    mark("readNotification", { notificationUuid: newest.uuid });
    go(pathOf(newest));
  };

  toast(<span className="line-clamp-3">{isSeveral ? t("toast.several", { number: count }) : sentence}</span>, {
    id,
    description: (isSeveral || note) && <span className="line-clamp-2 text-muted">{isSeveral ? sentence : note}</span>,
    action: isSeveral ? { label: t("toast.showAll"), onClick: showAll } : { label: t("toast.open"), onClick: open },
    // Over the sidebar, and clear of the buttons that decide a review.
    position: "bottom-left",
    duration: SHOWN_MS,
    closeButton: true,
    onDismiss: forget,
    onAutoClose: forget,
  });
}
