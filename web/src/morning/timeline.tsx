import { memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import {
  ACTIVITIES,
  type Activity,
  type Span,
  TIMELINE_SLICES,
  type Timeline,
  type TimelineRow,
} from "../../../src/contract/morning.ts";
import { ActorName } from "../ui/avatar.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { ticksBetween } from "./axis.ts";
import { formatDuration, formatMoment } from "./format.ts";
import { useWords } from "./words.ts";

/** The theme's colours are made for text. These are brighter, and tell apart in both themes. */
const FILLS: Record<Activity | "idle", string> = {
  planning: "bg-[#8d95ab]",
  building: "bg-[#4380f0]",
  checking: "bg-[#4cc6de]",
  reviewing: "bg-[#b285f2]",
  merging: "bg-[#2fae69]",
  held: "bg-[repeating-linear-gradient(135deg,#f0b03c_0_3px,#f0b03c66_3px_6px)]",
  lost: "bg-[#e5484d]",
  idle: "bg-subtle",
};

const percent = (fraction: number): string => `${100 * fraction}%`;

function Lane({ spans, className }: { spans: Span[]; className: string }): ReactNode {
  const t = useWords();
  return (
    <div className={cn("relative overflow-hidden rounded-xs", className)}>
      {spans.map(({ activity, start, end, title }) => (
        <div
          key={start}
          title={[t(`activity.${activity}`), title].filter(Boolean).join(": ")}
          style={{ left: percent(start / TIMELINE_SLICES), width: percent((end - start) / TIMELINE_SLICES) }}
          className={cn("absolute inset-y-0", FILLS[activity], title && "border-raised border-r")}
        />
      ))}
    </div>
  );
}

const COLUMNS = "grid gap-x-3 gap-y-1 @xl:grid-cols-[7.5rem_1fr]";

/** Up to this many lanes there is room to draw each thicker. */
const FEW_LANES = 12;

function Row({
  row: { agent, agents, workers, lanes, chores },
  isThick,
}: {
  row: TimelineRow;
  isThick: boolean;
}): ReactNode {
  const t = useWords();
  const isTall = lanes.length > (isThick ? 1 : 2);
  return (
    <div className={COLUMNS}>
      <div className={cn("flex min-w-0 items-center justify-between gap-x-2 self-start", isTall && "@xl:block")}>
        {agent ? <ActorName actor={agent} className="flex font-medium" /> : t("timeline.others", { count: agents })}
        {workers > 1 && (
          <span className={cn("shrink-0 @xl:pl-6.5 text-muted text-xs", !isTall && "@xl:hidden")}>
            {t("timeline.workers", { count: workers })}
          </span>
        )}
      </div>
      <div className="flex flex-col justify-center gap-0.5">
        {lanes.map((spans, index) => (
          <Lane key={index} spans={spans} className={cn(FILLS.idle, isThick ? "h-3.5" : "h-2.5")} />
        ))}
        {chores.length > 0 && <Lane spans={chores} className="mt-px h-1.5" />}
      </div>
    </div>
  );
}

function Axis({ timeline: { from, to } }: { timeline: Timeline }): ReactNode {
  const { language } = useTranslation().i18n;
  return (
    <div className={cn(COLUMNS, "-mb-2.5")}>
      <div className="relative @xl:col-start-2 h-5.5 text-[11px] text-muted tabular-nums">
        {ticksBetween(Date.parse(from), Date.parse(to), language).map(({ at, label }, index) => (
          <span
            key={at}
            style={{ left: percent(at) }}
            className="absolute inset-y-0 border-line-strong border-l pl-1 leading-4"
          >
            {/* The last label would run over the edge. */}
            <span
              className={cn(
                "whitespace-nowrap",
                (at > 0.85 || index % 2 > 0) && "@max-xl:hidden",
                at > 0.92 && "hidden",
              )}
            >
              {label}
            </span>
          </span>
        ))}
      </div>
    </div>
  );
}

function Totals({ timeline: { seconds } }: { timeline: Timeline }): ReactNode {
  const t = useWords();
  const present = [...ACTIVITIES, "idle" as const].filter((activity) => seconds[activity] > 0);
  return (
    <dl className="grid @2xl:grid-cols-4 grid-cols-2 @2xl:gap-x-8 gap-x-4 gap-y-1.5 border-t px-3.5 py-3 text-xs">
      {present.map((activity) => (
        <div key={activity} className="flex @max-md:flex-col justify-between gap-x-2">
          <dt className="flex items-center gap-1.5 text-muted">
            <span
              className={cn(
                "size-2.5 shrink-0 rounded-xs",
                FILLS[activity],
                activity === "idle" && "border border-line-strong",
              )}
            />
            {t(`activity.${activity}`)}
          </dt>
          <dd className="whitespace-nowrap @max-md:pl-4 font-medium tabular-nums">
            {formatDuration(seconds[activity])}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export const TimelineChart = memo(function TimelineChart({ timeline }: { timeline: Timeline }): ReactNode {
  const t = useWords();
  const { from, to, rows } = timeline;
  const isThick = rows.flatMap(({ lanes }) => lanes).length <= FEW_LANES;
  const range = t("range", { from: formatMoment(from), to: formatMoment(to) });
  return (
    <Section title={t("timeline.title")} actions={<span className="text-right text-muted text-xs">{range}</span>}>
      <div className="card">
        <div role="img" aria-label={t("timeline.picture")} className="flex flex-col gap-3 overflow-hidden px-3.5 py-3">
          <Axis timeline={timeline} />
          {rows.map((row) => (
            <Row key={row.agent?.uuid ?? ""} row={row} isThick={isThick} />
          ))}
        </div>
        <Totals timeline={timeline} />
      </div>
    </Section>
  );
});
