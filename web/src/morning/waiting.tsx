import { Link } from "@tanstack/react-router";
import { ChevronRight, Hourglass, type LucideIcon, Unplug, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Holdup, MorningReport, WaitingItem } from "../../../src/contract/morning.ts";
import { inboxKey } from "../api/hooks.ts";
import { useWords as useDeliveryWords } from "../delivery/words.ts";
import { KindName, lookOf } from "../inbox/item-list.tsx";
import type { Item } from "../inbox/use-queue.ts";
import { KeyedTitle } from "../shared/record-key.tsx";
import { TONES, type Tone } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { useWords as useWorkspaceWords } from "../workspace/words.ts";
import { formatMoment } from "./format.ts";
import { pathOfTopic, TopList } from "./parts.tsx";
import { useWords } from "./words.ts";

function keyInInbox({ kind, entityUuid, conversationUuid }: WaitingItem): string {
  return inboxKey({ kind, entityUuid, conversationUuid });
}

interface LineProps {
  to: string;
  icon: LucideIcon;
  tone: Tone;
  recordKey?: string | null;
  title: string;
  why?: string | null;
  children?: ReactNode;
}

function Line({ to, icon: Icon, tone, recordKey, title, why, children }: LineProps): ReactNode {
  return (
    <li>
      <Link to={to} className="flex gap-2.5 px-3 py-2.5 -outline-offset-2 hover:bg-subtle">
        <span className={cn("flex size-7 shrink-0 items-center justify-center rounded-md", TONES[tone])}>
          <Icon />
        </span>
        <span className="flex min-w-0 flex-1 flex-col gap-0.5 self-center">
          <span className="line-clamp-2 font-medium">
            <KeyedTitle recordKey={recordKey} title={title} />
          </span>
          {why && <span className="line-clamp-4">{why}</span>}
          {children && <span className="text-muted text-xs">{children}</span>}
        </span>
        <ChevronRight className="self-center text-muted" />
      </Link>
    </li>
  );
}

function useWhy({ question, reason, agentName, needsHuman, waitsBecause }: WaitingItem): string | null {
  const { t } = useTranslation("tasks");
  const [own, ofDelivery, ofWorkspace] = [useWords(), useDeliveryWords(), useWorkspaceWords()];
  // The item itself has room for the whole rule.
  if (reason === "loop") return own("stuck.loop");
  if (reason) return ofWorkspace(`pause.${reason}`, { name: agentName ?? "" });
  if (needsHuman) return t(`human.${needsHuman}`);
  return question?.text ?? (waitsBecause && ofDelivery(`waits.${waitsBecause}`));
}

function ItemLine({ item }: { item: WaitingItem }): ReactNode {
  const t = useWords();
  const { kind, reason, others, tasksBehind, projectName } = item;
  // The report has no round that is under way, so these fields alone decide how the Inbox names an item.
  const listed = { kind, reason } as Item;
  return (
    <Line
      to={`/inbox/${keyInInbox(item)}`}
      {...lookOf(listed)}
      recordKey={item.entityKey}
      title={item.title}
      why={useWhy(item)}
    >
      {kind !== "ready_to_ship" && (
        <>
          <KindName item={listed} />
          {" · "}
        </>
      )}
      {others > 0 && `${t("stuck.others", { count: others })} · `}
      {tasksBehind > 0 && <span className="font-medium text-red">{t("stuck.behind", { count: tasksBehind })}</span>}
      {tasksBehind > 0 && " · "}
      {projectName}
    </Line>
  );
}

function HoldupLine({ holdup }: { holdup: Holdup }): ReactNode {
  const t = useWords();
  switch (holdup.cause) {
    case "usage_limit": {
      const why = t("holdup.usage_limit", { machine: holdup.machine, until: formatMoment(holdup.until) });
      return <Line to="/settings" icon={Hourglass} tone="amber" title={holdup.agent.name} why={why} />;
    }
    case "budget": {
      const why = t("holdup.budget", { until: formatMoment(holdup.until) });
      return <Line to="/settings" icon={Wallet} tone="amber" title={holdup.agent.name} why={why} />;
    }
    case "idea_budget": {
      const { topic } = holdup;
      return (
        <Line
          to={pathOfTopic(topic)}
          icon={Wallet}
          tone="red"
          recordKey={topic.ideaKey}
          title={topic.title}
          why={t("holdup.idea_budget")}
        />
      );
    }
    case "no_daemon": {
      const to = pathOfTopic({ ...holdup, ideaUuid: null });
      const why = t("holdup.no_daemon", { count: holdup.tasks });
      return <Line to={to} icon={Unplug} tone="red" title={holdup.projectName} why={why} />;
    }
    case "offline": {
      const why = t("holdup.offline", { count: holdup.conversations });
      return <Line to="/settings" icon={Unplug} tone="red" title={holdup.agent.name} why={why} />;
    }
  }
}

const LIST = "card divide-y overflow-hidden";

export function ReadyToShip({ report: { readyToShip } }: { report: MorningReport }): ReactNode {
  const t = useWords();
  return (
    <Section title={t("ship.title")}>
      <TopList top={readyToShip} className={LIST}>
        {(item) => <ItemLine key={keyInInbox(item)} item={item} />}
      </TopList>
    </Section>
  );
}

/** What is in no Inbox comes first, since nothing else shows it. */
export function Stuck({ report: { stuck, holdups } }: { report: MorningReport }): ReactNode {
  const t = useWords();
  const all = { rows: [...holdups.rows, ...stuck.rows], total: holdups.total + stuck.total };
  return (
    <Section title={t("stuck.title")}>
      <TopList top={all} className={LIST}>
        {(row) =>
          "cause" in row ? (
            <HoldupLine key={all.rows.indexOf(row)} holdup={row} />
          ) : (
            <ItemLine key={keyInInbox(row)} item={row} />
          )
        }
      </TopList>
    </Section>
  );
}
