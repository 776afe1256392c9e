import { Link } from "@tanstack/react-router";
import { ArrowLeft, Check, ChevronDown, Moon } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { MorningReport } from "../../../src/contract/morning.ts";
import { useWrite } from "../api/hooks.ts";
import { focusText } from "../inbox/open-item.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { PageBody } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { CostTable } from "./cost.tsx";
import { Figures } from "./figures.tsx";
import { formatMoment } from "./format.ts";
import { Merged } from "./merged.tsx";
import { TimelineChart } from "./timeline.tsx";
import { useReport } from "./use-report.ts";
import { ReadyToShip, Stuck } from "./waiting.tsx";
import { useWords } from "./words.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const LOOK_BACK_DAYS = [1, 3, 7, 30];

interface LookBack {
  days: number;
  since: string;
}

function PeriodMenu({ value, onChange }: { value?: LookBack; onChange(value?: LookBack): void }): ReactNode {
  const t = useWords();
  const nameOf = (days?: number): string => (days ? t("period.days", { count: days }) : t("period.unread"));
  const trigger = (
    <Button variant="ghost" className="@max-md:-ml-3">
      {nameOf(value?.days)}
      <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {[undefined, ...LOOK_BACK_DAYS].map((days) => (
        <MenuItem
          key={nameOf(days)}
          checked={days === value?.days}
          onSelect={() =>
            onChange(days ? { days, since: new Date(Date.now() - days * DAY_MS).toISOString() } : undefined)
          }
        >
          {nameOf(days)}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** Two sections side by side where there is room, and one alone across the page. */
const PAIR = "grid gap-x-4 gap-y-5 empty:hidden @3xl:auto-cols-fr @3xl:grid-flow-col";

function Contents({ report }: { report: MorningReport }): ReactNode {
  const t = useWords();
  const { merged, readyToShip, stuck, holdups, cost, timeline } = report;
  const isStuck = stuck.total + holdups.total > 0;
  if (!report.hasNews && !timeline && !isStuck && readyToShip.total === 0)
    return <Empty icon={Moon} title={t("quiet")} hint={t("quietHint")} />;
  return (
    <>
      <Figures report={report} />
      <div className={PAIR}>
        {isStuck && <Stuck report={report} />}
        {readyToShip.total > 0 && <ReadyToShip report={report} />}
      </div>
      {timeline && <TimelineChart timeline={timeline} />}
      <div className={PAIR}>
        {merged.total > 0 && <Merged report={report} />}
        {cost.jobs + cost.running.jobs > 0 && <CostTable report={report} />}
      </div>
    </>
  );
}

interface ReportPaneProps {
  /** Whether a phone needs a way back to the list. */
  hasBack: boolean;
  onRead(): void;
}

export default function ReportPane({ hasBack, onRead }: ReportPaneProps): ReactNode {
  const t = useWords();
  const { t: ofInbox } = useTranslation("inbox");
  const [lookBack, setLookBack] = useState<LookBack>();
  const query = useReport(lookBack?.since);
  const report = query.data;
  const markRead = useWrite("markMorningReportSeen", { onDone: () => query.refetch().then(onRead) });
  // Another period may leave out some of what is unread.
  const isUnread = report?.hasNews && !lookBack && !query.isPlaceholderData;
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    if (frame.current) focusText(frame.current);
  }, []);

  return (
    <section
      ref={frame}
      aria-label={ofInbox("report.title")}
      className="@container flex min-h-0 min-w-0 flex-1 flex-col"
    >
      <div className="flex min-h-12 shrink-0 flex-wrap items-center justify-between gap-x-2 gap-y-1 border-b px-4 py-1.5 md:px-6">
        <div className="flex min-w-0 flex-1 @max-md:basis-full items-center gap-2">
          {hasBack && (
            <Link
              to="/inbox"
              activeOptions={{ exact: true }}
              aria-label={ofInbox("back")}
              className={cn(buttonClass({ variant: "ghost" }), "-ml-2 w-8 px-0 lg:hidden")}
            >
              <ArrowLeft />
            </Link>
          )}
          <h2 className="whitespace-nowrap font-semibold text-base">{ofInbox("report.title")}</h2>
          {report && <span className="truncate text-muted">{t("since", { time: formatMoment(report.since) })}</span>}
        </div>
        <PeriodMenu value={lookBack} onChange={setLookBack} />
        {isUnread && (
          <KeyedButton
            variant="primary"
            icon={Check}
            keys="x"
            pending={markRead.isPending}
            onPress={() => markRead.mutate({ until: report.until })}
          >
            {t("markRead")}
          </KeyedButton>
        )}
      </div>
      <PageBody className={cn("flex flex-col gap-5 md:pt-5", query.isPlaceholderData && "opacity-60")}>
        <Loaded query={query}>{(loaded) => <Contents report={loaded} />}</Loaded>
      </PageBody>
    </section>
  );
}
