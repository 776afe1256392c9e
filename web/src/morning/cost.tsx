import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { billed } from "../../../src/contract/cost.ts";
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

/** Money and tokens cannot be compared, so a bar shows money only if every job has reported it. */
function fractionOf({ usage: part }: Spent, { usage: whole }: Spent): number {
  if (whole.costUsd && !whole.unpricedTokens) return (part.costUsd ?? 0) / whole.costUsd;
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
      <TopList key={view} top={sharesOf(cost, view, language)} className="card divide-y empty:hidden">
        {(share) => (
          <li key={share.key} className="flex h-10 flex-col justify-center gap-1 px-3">
            <div className="flex items-center gap-3">
              <span className="flex min-w-0 flex-1">{share.name}</span>
              <span className="shrink-0 @max-md:hidden text-muted text-xs tabular-nums">
                {t("cost.jobs", { count: share.jobs })}
              </span>
              <Cost usage={share.usage} className="min-w-12 shrink-0 text-right font-medium" />
            </div>
            <div style={{ width: `${100 * fractionOf(share, cost)}%` }} className="h-0.75 rounded-full bg-accent/50" />
          </li>
        )}
      </TopList>
      {cost.running.jobs > 0 && (
        <p className="mt-2 text-muted text-xs">
          {t("cost.running", { count: cost.running.jobs, cost: formatCost(cost.running.usage) })}
        </p>
      )}
    </Section>
  );
}
