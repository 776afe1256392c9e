import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { billed, hasCost } from "../../../src/contract/cost.ts";
import type { MorningReport, ReportCost, Spent, Top } from "../../../src/contract/morning.ts";
import { Cost, formatCost } from "../shared/cost.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Section } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { DATE } from "./format.ts";
import { keyOfTopic, TopicLink, TopList } from "./parts.tsx";
import { useWords } from "./words.ts";

const VIEWS = ["byIdea", "byAgent", "byDay"] as const;
type View = (typeof VIEWS)[number];

type Share = Spent & { key: string; name: ReactNode };

function sharesOf({ byIdea, byAgent, byDay }: ReportCost, view: View, language: string): Top<Share> {
  if (view === "byIdea") {
    const rows = byIdea.rows.map((row) => ({ ...row, key: keyOfTopic(row), name: <TopicLink topic={row} /> }));
    return { ...byIdea, rows };
  }
  if (view === "byAgent") {
    const rows = byAgent.rows.map((row) => ({ ...row, key: row.agent.uuid, name: <ActorName actor={row.agent} /> }));
    return { ...byAgent, rows };
  }
  const format = new Intl.DateTimeFormat(language, { weekday: "short", ...DATE, timeZone: "UTC" });
  const rows = byDay.map((row) => ({ ...row, key: row.day, name: format.format(new Date(row.day)) }));
  return { rows: rows.reverse(), total: rows.length };
}

/** Money and tokens cannot be compared, so the bars show tokens only if no job has reported money. */
function fractionOf({ usage: part }: Spent, { usage: whole }: Spent): number {
  if (whole.costUsd) return (part.costUsd ?? 0) / whole.costUsd;
  return billed(part) / (billed(whole) || 1);
}

export function CostTable({ report: { cost } }: { report: MorningReport }): ReactNode {
  const t = useWords();
  const { language } = useTranslation().i18n;
  const [view, setView] = useState<View>("byIdea");
  const options = VIEWS.map((value) => ({ value, label: t(`cost.${value}`) }));
  const choice = (
    <Segmented label={t("cost.by")} value={view} onChange={setView} options={options} className="-my-0.5" />
  );
  return (
    <Section title={t("cost.title")} actions={cost.jobs > 0 && choice}>
      <TopList
        key={view}
        top={sharesOf(cost, view, language)}
        className="card grid grid-cols-[minmax(0,1fr)_auto_auto] divide-y *:col-span-full empty:hidden"
      >
        {(share) => (
          <li key={share.key} className="grid h-11 grid-cols-subgrid items-center px-3">
            <div className="flex flex-col gap-1">
              <span className="flex">{share.name}</span>
              <div className="h-0.75 rounded-full bg-subtle">
                <div
                  style={{ width: `${100 * fractionOf(share, cost)}%` }}
                  className="h-full rounded-full bg-accent/70"
                />
              </div>
            </div>
            <span className="pl-4 text-right text-muted text-xs tabular-nums @max-md:hidden">
              {t("cost.jobs", { count: share.jobs })}
            </span>
            <Cost usage={share.usage} className="col-start-3 pl-4 text-right font-medium" />
          </li>
        )}
      </TopList>
      {cost.running.jobs > 0 && (
        <p className="mt-2 text-muted text-xs">
          {t("cost.running", { count: cost.running.jobs })}
          {hasCost(cost.running.usage) && ` ${t("cost.soFar", { cost: formatCost(cost.running.usage) })}`}
        </p>
      )}
    </Section>
  );
}
