import { type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Archive, BellOff, CheckCheck } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { call } from "../api/client.ts";
import { readKey, useRead } from "../api/hooks.ts";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { useCloseDialog } from "../ui/dialog.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { mark } from "./reads.ts";
import { holdToasts } from "./toast.tsx";
import { type Notification, pathOf, wordingOf } from "./wording.ts";
import { useWords } from "./words.ts";

const PAGE_SIZE = 20;

function useNotifications(unreadOnly: boolean): UseInfiniteQueryResult<{ rows: Notification[] }> {
  return useInfiniteQuery({
    queryKey: readKey("listNotifications", { unreadOnly }, "pages"),
    queryFn: ({ pageParam: offset }) => call("listNotifications", { unreadOnly, limit: PAGE_SIZE, offset }),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.notifications.length === PAGE_SIZE ? offset + PAGE_SIZE : undefined),
    // An arrival between two requests pushes a row onto both pages.
    select: ({ pages }) => ({
      rows: [...new Map(pages.flatMap((page) => page.notifications).map((row) => [row.uuid, row])).values()],
    }),
    gcTime: 0,
  });
}

export function NotificationList(): ReactNode {
  const t = useWords();
  const [filter, setFilter] = useState<"unread" | "all">("unread");
  const unread = useRead("getUnreadCount", {}).data?.count;
  const notifications = useNotifications(filter === "unread");
  useEffect(holdToasts, []);

  return (
    <>
      <div className="flex shrink-0 items-center justify-between gap-2 border-b p-2">
        <Segmented
          label={t("filter")}
          value={filter}
          onChange={setFilter}
          options={[
            { value: "unread", label: t("unread"), count: unread || undefined },
            { value: "all", label: t("all") },
          ]}
        />
        <Button
          variant="ghost"
          size="sm"
          icon={CheckCheck}
          disabledReason={unread === 0 && t("noneUnread")}
          onClick={() => mark("readAllNotifications", {})}
        >
          {t("markAllRead")}
        </Button>
      </div>
      <div key={filter} className="min-h-0 overflow-y-auto">
        <Loaded query={notifications}>
          {({ rows }) =>
            rows.length === 0 ? (
              <Empty icon={BellOff} title={t(`empty.${filter}.title`)} hint={t(`empty.${filter}.hint`)} />
            ) : (
              <ul className="divide-y">
                {rows.map((row) => (
                  <Item key={row.uuid} notification={row} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={notifications} />
      </div>
    </>
  );
}

function Item({ notification }: { notification: Notification }): ReactNode {
  const close = useCloseDialog();
  const t = useWords();
  const { uuid: notificationUuid, actorType, actorName, entityKey, projectName, createdAt, readAt } = notification;
  const { sentence, note } = wordingOf(notification);

  function open(): void {
    if (!readAt) mark("readNotification", { notificationUuid });
    close();
  }

  return (
    <li className="flex items-start hover:bg-subtle">
      <Link
        to="."
        href={pathOf(notification)}
        onClick={open}
        className="flex min-w-0 flex-1 gap-2.5 py-2.5 pl-3 -outline-offset-2"
      >
        <Avatar actor={{ type: actorType, name: actorName }} className="size-6" />
        <span className="flex min-w-0 flex-1 flex-col gap-0.5">
          <span className={cn("line-clamp-3", !readAt && "font-medium")}>{sentence}</span>
          {note && <span className="line-clamp-2 text-muted">{note}</span>}
          <span className="flex items-center gap-1.5 text-muted text-xs">
            {!readAt && (
              <span role="img" aria-label={t("unread")} className="size-1.5 shrink-0 rounded-full bg-accent" />
            )}
            <Time value={createdAt} />
            {projectName && (
              <span className="truncate">
                · <KeyedTitle recordKey={entityKey} title={projectName} />
              </span>
            )}
          </span>
        </span>
      </Link>
      <IconButton
        icon={Archive}
        label={t("archive")}
        onClick={() => mark("archiveNotification", { notificationUuid })}
        className="m-2 hover:bg-line"
      />
    </li>
  );
}
