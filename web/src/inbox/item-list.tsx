import { Link } from "@tanstack/react-router";
import { AlarmClock, CirclePause, ClipboardList, Hand, MessageCircleQuestion, ShieldCheck } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { inboxKey } from "../api/hooks.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { TONES } from "../ui/badge.tsx";
import { Kbd } from "../ui/keyboard.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import type { Item, Queue } from "./use-queue.ts";

export const KIND_LOOKS = {
  answer_questions: { icon: MessageCircleQuestion, tone: "blue" },
  review_proposal: { icon: ClipboardList, tone: "violet" },
  verify_work: { icon: ShieldCheck, tone: "amber" },
  needs_human: { icon: Hand, tone: "red" },
  agent_stopped: { icon: CirclePause, tone: "red" },
  allow_wake: { icon: AlarmClock, tone: "blue" },
} as const;

export function KindName({ item: { kind, reason } }: { item: Item }): ReactNode {
  const { t } = useTranslation("inbox");
  return kind === "agent_stopped" && reason ? t(`reason.${reason}`) : t(`kind.${kind}`);
}

export function ItemList({ queue: { query, items, open, hasLeft } }: { queue: Queue }): ReactNode {
  const { t } = useTranslation("inbox");
  return (
    <>
      <div data-fits-width className="relative min-h-0 flex-1 overflow-y-auto p-2">
        <ul data-inbox-list aria-label={t("list")} className="flex flex-col gap-0.5">
          {items.map((item) => (
            <ItemRow key={inboxKey(item)} item={item} isOpen={item === open} hasLeft={item === open && hasLeft} />
          ))}
        </ul>
        <LoadMore query={query} />
      </div>
      <p className="flex h-9 shrink-0 items-center gap-1 border-t px-4 text-muted text-xs max-md:hidden">
        <Kbd keys="j" />
        <Kbd keys="k" className="mr-1" />
        {t("keys")}
        <Kbd keys="space" className="mr-1 ml-auto" />
        {t("scroll")}
      </p>
    </>
  );
}

const ItemRow = memo(function ItemRow({
  item,
  isOpen,
  hasLeft,
}: {
  item: Item;
  isOpen: boolean;
  hasLeft: boolean;
}): ReactNode {
  const { t } = useTranslation("inbox");
  const { icon: Icon, tone } = KIND_LOOKS[item.kind];
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isOpen) row.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);

  return (
    <li ref={row} className="scroll-my-12">
      <Link
        to="/inbox/$itemKey"
        params={{ itemKey: inboxKey(item) }}
        className="group relative flex gap-2.5 rounded-lg p-2 hover:bg-canvas aria-[current=page]:bg-subtle"
      >
        <span
          className={cn("flex size-7 shrink-0 items-center justify-center rounded-md", TONES[hasLeft ? "gray" : tone])}
        >
          <Icon />
        </span>
        <span className="flex min-w-0 flex-1 flex-col gap-0.5 text-muted text-xs">
          <span className={cn("line-clamp-2 font-medium text-sm", hasLeft ? "line-through" : "text-fg")}>
            {item.title}
          </span>
          <span className="truncate">
            {hasLeft ? t("leftShort") : <KindName item={item} />}
            {item.agentName && ` · ${item.agentName}`}
            {item.unblocks > 0 && !hasLeft && ` · ${t("unblocks", { count: item.unblocks })}`}
          </span>
          <span className="flex justify-between gap-2">
            <span className="truncate">{item.projectName}</span>
            <Time value={item.since} className="group-has-data-presence:invisible" />
          </span>
        </span>
        <PresenceOutline uuid={item.entityUuid} inset />
      </Link>
    </li>
  );
});
