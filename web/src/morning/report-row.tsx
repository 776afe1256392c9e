import { Link } from "@tanstack/react-router";
import { Sunrise } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { MorningReport } from "../../../src/contract/morning.ts";
import { formatCost } from "../shared/cost.tsx";
import { Kbd } from "../ui/keyboard.tsx";

import { OPEN_KEY } from "./report-button.tsx";

/** The report in a line, at the head of the Inbox's list. */
export default function ReportRow({ report }: { report: MorningReport }): ReactNode {
  const { t } = useTranslation("inbox");
  const { merged, readyToShip, stuck, holdups, cost } = report;
  const counts = { merged: merged.tasks, toShip: readyToShip.total, stuck: stuck.total + holdups.total };
  const figures = (["merged", "toShip", "stuck"] as const)
    .filter((name) => counts[name] > 0 || name === "merged")
    .map((name) => t(`report.${name}`, { count: counts[name] }));
  return (
    <div className="shrink-0 border-b p-2">
      <Link to="/inbox/report" className="flex gap-2.5 rounded-lg p-2 hover:bg-canvas aria-[current=page]:bg-subtle">
        <span className="flex size-7 shrink-0 items-center justify-center rounded-md bg-primary text-white">
          <Sunrise />
        </span>
        <span className="flex min-w-0 flex-1 flex-col gap-0.5 text-muted text-xs tabular-nums">
          <span className="flex items-center justify-between font-medium text-fg text-sm">
            {t("report.title")}
            <Kbd keys={OPEN_KEY} />
          </span>
          <span>{figures.join(" · ")}</span>
          {cost.jobs > 0 && <span>{formatCost(cost.usage)}</span>}
        </span>
      </Link>
    </div>
  );
}
