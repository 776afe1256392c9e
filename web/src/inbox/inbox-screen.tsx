import { useMatch, useNavigate } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { ReportButton } from "../morning/report-button.tsx";
import { useReport } from "../morning/use-report.ts";
import { Button } from "../ui/button.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { useMedia, WIDE } from "../ui/use-media.ts";
import { ItemList } from "./item-list.tsx";
import { OpenItem } from "./open-item.tsx";
import { type Queue, useQueue } from "./use-queue.ts";

const EmptyInbox = lazy(async () => ({ default: (await import("./empty-inbox.tsx")).EmptyInbox }));
const ReportRow = lazy(() => import("../morning/report-row.tsx"));
const ReportPane = lazy(() => import("../morning/report-pane.tsx"));

export function InboxScreen(): ReactNode {
  const { t } = useTranslation("inbox");
  const queue = useQueue();
  const { query, items, open, openKey, show } = queue;
  const isWide = useMedia(WIDE);
  const navigate = useNavigate();
  const report = useReport().data;
  const isOnReport = useMatch({ from: "/app/inbox/report", shouldThrow: false }) !== undefined;

  const showFirst = useEffectEvent(() => queue.moveOn());
  const needsFirst = isWide && !openKey && !isOnReport && items.length > 0 && !query.isStale;
  useEffect(() => {
    if (needsFirst) showFirst();
  }, [needsFirst]);

  function step(by: 1 | -1): void {
    // The report heads the list, so it is the step above the first item.
    if (by < 0 && (isOnReport || (open && open === items[0] && report?.hasNews)))
      return void navigate({ to: "/inbox/report", replace: true });
    const next = open ? items[items.indexOf(open) + by] : items[0];
    if (next) show(next);
    else if (queue.hasLeft) queue.moveOn();
  }
  useHotkey(["j", "arrowdown"], () => step(1));
  useHotkey(["k", "arrowup"], () => step(-1));

  const isEmpty = items.length === 0 && !openKey;
  // With nothing to decide, the report is all that the Inbox has to show.
  const showsReport = isOnReport || (isEmpty && query.isSuccess && report?.hasNews);
  if (isEmpty && !showsReport) {
    return (
      <>
        <PageHeader title={t("title")}>
          <ReportButton />
        </PageHeader>
        <PageBody>
          <Suspense fallback={<Loading />}>
            <Loaded query={query}>{() => <EmptyInbox />}</Loaded>
          </Suspense>
        </PageBody>
      </>
    );
  }

  return (
    <div className={cn("flex min-h-0 flex-1", isEmpty && "flex-col")}>
      {isEmpty ? (
        <PageHeader title={t("title")} detail={query.isSuccess && <span className="text-muted">{t("empty")}</span>} />
      ) : (
        <div
          className={cn(
            "flex w-full shrink-0 flex-col lg:w-72 lg:border-r 2xl:w-88",
            (openKey || showsReport) && "max-lg:hidden",
          )}
        >
          <PageHeader title={t("title")} detail={<span className="text-muted tabular-nums">{query.data?.total}</span>}>
            <ReportButton />
          </PageHeader>
          <Suspense>{report?.hasNews && <ReportRow report={report} />}</Suspense>
          <ItemList queue={queue} />
        </div>
      )}
      {showsReport && (
        <Suspense fallback={<Loading className="flex-1" />}>
          <ReportPane hasBack={!isEmpty} onRead={() => isOnReport && navigate({ to: "/inbox", replace: true })} />
        </Suspense>
      )}
      {open && <OpenItem key={openKey} item={open} queue={queue} />}
      {openKey && !open && <NotWaiting queue={queue} />}
    </div>
  );
}

function NotWaiting({ queue: { query, items, moveOn } }: { queue: Queue }): ReactNode {
  const { t } = useTranslation("inbox");
  return (
    <div className="min-w-0 flex-1">
      <Loaded query={query}>
        {() =>
          query.hasNextPage ? (
            <Loading />
          ) : (
            <Empty icon={CircleCheck} title={t("missing")} hint={t("missingHint")}>
              <Button onClick={moveOn}>{t(items.length > 0 ? "next" : "back")}</Button>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}
