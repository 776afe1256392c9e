import { t } from "i18next";
import { call } from "../api/client.ts";
import { toast } from "../ui/toast.tsx";
import { mark } from "./reads.ts";
import { pathOf, wordingOf } from "./wording.ts";

const SHOWN_MS = 6000;
const LONGEST_PAGE = 100;

interface Ways {
  go(path: string): void;
  showAll(): void;
}

/** What arrived since the last toast closed. Its first member names the present toast. */
let arrived = new Set<string>();
let isListOpen = false;

/** The list shows the same news, so no toast appears until the returned function is called. */
export function holdToasts(): () => void {
  const [id] = arrived;
  if (id) toast.dismiss(id);
  arrived = new Set();
  isListOpen = true;
  return () => {
    isListOpen = false;
  };
}

/** However many arrive, there is one toast. Those that were read meanwhile, as in another tab, do not count. */
export async function announce(uuids: string[], { go, showAll }: Ways): Promise<void> {
  if (isListOpen) return;
  const batch = arrived;
  for (const uuid of uuids) batch.add(uuid);
  const { size } = batch;
  const limit = Math.min(size, LONGEST_PAGE);
  const { notifications, unreadCount } = await call("listNotifications", { unreadOnly: true, limit });
  const news = notifications.filter(({ uuid }) => batch.has(uuid));
  const [newest] = news;
  // A later call counts the larger batch.
  if (!newest || batch !== arrived || batch.size > size) return;

  const { sentence, note } = wordingOf(newest);
  const count = news.length === LONGEST_PAGE ? Math.min(size, unreadCount) : news.length;
  const isSeveral = count > 1;
  const [id] = batch;

  function forget(): void {
    if (arrived === batch) arrived = new Set();
  }

  const open = (): void => {
    forget();
    mark("readNotification", { notificationUuid: newest.uuid });
    go(pathOf(newest));
  };

  toast.message(
    <span className="line-clamp-3">{isSeveral ? t("notifications:toast.several", { number: count }) : sentence}</span>,
    {
      id,
      description: (isSeveral || note) && (
        <span className="line-clamp-2 text-muted">{isSeveral ? sentence : note}</span>
      ),
      action: isSeveral
        ? { label: t("notifications:toast.showAll"), onClick: showAll }
        : { label: t("notifications:toast.open"), onClick: open },
      // Over the sidebar, and clear of the buttons that decide a review.
      position: "bottom-left",
      duration: SHOWN_MS,
      closeButton: true,
      onDismiss: forget,
      onAutoClose: forget,
    },
  );
}
