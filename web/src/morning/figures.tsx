import { CirclePause, Coins, GitMerge, type LucideIcon, Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { costOf, hasCost } from "../../../src/contract/cost.ts";
import type { MorningReport } from "../../../src/contract/morning.ts";
import { formatTokens, formatUsd } from "../shared/cost.tsx";
import { TONES, type Tone } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

interface FigureProps {
  icon: LucideIcon;
  tone: Tone;
  name: string;
  value: number | string;
  detail: string;
}

function Figure({ icon: Icon, tone, name, value, detail }: FigureProps): ReactNode {
  return (
    <div className="card min-w-0 px-3.5 py-3">
      <dt className="flex items-center justify-between gap-2 font-medium text-muted">
        {name}
        <span className={cn("flex size-6 items-center justify-center rounded-md", TONES[value ? tone : "gray"])}>
          <Icon className="size-3.5" />
        </span>
      </dt>
      <dd className="font-semibold text-2xl tabular-nums tracking-tight">{value.toLocaleString()}</dd>
      <dd className="text-muted text-xs">{detail}</dd>
    </div>
  );
}

export function Figures({
  report: { merged, readyToShip, stuck, holdups, cost },
}: {
  report: MorningReport;
}): ReactNode {
  const t = useWords();
  const { usd, tokens } = costOf(cost.usage);
  const amount = usd === undefined ? formatTokens(tokens) : formatUsd(usd);
  const jobs = t("cost.jobs", { count: cost.jobs });
  const allStuck = stuck.total + holdups.total;
  const aboutStuck = stuck.total
    ? t(holdups.total ? "stuck.inInbox" : "stuck.allInInbox", { count: stuck.total })
    : t(holdups.total ? "stuck.heldUp" : "stuck.none");
  return (
    <dl className="grid @2xl:grid-cols-4 grid-cols-2 gap-3">
      <Figure
        icon={GitMerge}
        tone="blue"
        name={t("merged.title")}
        value={merged.tasks}
        detail={merged.tasks ? t("merged.branches", { count: merged.total }) : t("merged.none")}
      />
      <Figure
        icon={Rocket}
        tone="green"
        name={t("ship.title")}
        value={readyToShip.total}
        detail={readyToShip.total ? t("ship.waits", { count: readyToShip.total }) : t("ship.none")}
      />
      <Figure icon={CirclePause} tone="red" name={t("stuck.title")} value={allStuck} detail={aboutStuck} />
      <Figure
        icon={Coins}
        tone="amber"
        name={t("cost.title")}
        value={hasCost(cost.usage) ? amount : 0}
        detail={usd !== undefined && tokens > 0 ? `+ ${formatTokens(tokens)} · ${jobs}` : jobs}
      />
    </dl>
  );
}
