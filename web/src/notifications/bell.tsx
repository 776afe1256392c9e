import { Bell as BellIcon } from "lucide-react";
import { lazy, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useRead } from "../api/hooks.ts";
import { Layer } from "../shell/layer.tsx";
import { IconButton } from "../ui/button.tsx";
import { useCloseDialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Loading } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";

const MOST_SHOWN = 99;

const NotificationList = lazy(async () => ({ default: (await import("./list.tsx")).NotificationList }));

export function openNotifications(): void {
  openDialog(<Popover />);
}

function Popover(): ReactNode {
  const { t } = useTranslation("shell");
  return (
    <Layer
      title={t("notifications")}
      onClose={useCloseDialog()}
      fallback={<Loading />}
      className="inset-x-2 top-12 max-h-[min(40rem,100dvh-3.5rem)] md:right-auto md:left-44 md:w-105"
    >
      <NotificationList />
    </Layer>
  );
}

export function Bell({ className }: { className?: string }): ReactNode {
  const { t } = useTranslation("shell");
  const unread = useRead("getUnreadCount", {}).data?.count ?? 0;
  return (
    <IconButton
      icon={BellIcon}
      label={unread > 0 ? t("unread", { unread }) : t("notifications")}
      tooltip={null}
      aria-haspopup="dialog"
      onClick={openNotifications}
      className={cn("relative", className)}
    >
      {unread > 0 && (
        <span className="absolute bottom-1/2 left-1/2 min-w-3.5 rounded-full bg-primary px-1 text-[10px] text-white tabular-nums leading-3.5">
          {unread > MOST_SHOWN ? `${MOST_SHOWN}+` : unread}
        </span>
      )}
    </IconButton>
  );
}
