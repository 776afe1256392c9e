import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import type { JobKindName } from "../../../src/contract/delivery.ts";
import { Badge } from "../ui/badge.tsx";
import { formatClock, useIsAhead } from "../ui/time.tsx";
import type { AgentState } from "./types.ts";
import { useWords } from "./words.ts";

/** When the first of an agent's hosts, or of those that take such a job, may start a model again. Undefined if one may now. */
export function limitedUntil(agent: AgentState | undefined, kind?: JobKindName | null): string | undefined {
  const hosts = agent?.hosts.filter(({ kinds }) => !kind || !kinds || kinds.includes(kind)) ?? [];
  const ends = hosts.map(({ limit }) => limit?.until);
  return ends.includes(undefined) ? undefined : ends.sort()[0];
}

export function LimitBadge({ until, className }: { until: string | undefined; className?: string }): ReactNode {
  const t = useWords();
  return (
    useIsAhead(until) &&
    until && (
      <Badge tone="amber" className={className} title={t("limit.goesOn", { time: formatClock(until) })}>
        {t("limit.until", { time: formatClock(until) })}
      </Badge>
    )
  );
}

/** `detail` is in the client's own words. */
export function LimitLine({ until, detail }: { until: string; detail?: string | null }): ReactNode {
  const t = useWords();
  return (
    useIsAhead(until) && (
      <span className="flex gap-1.5 text-amber text-xs leading-5">
        <Hourglass className="mt-[3px] size-3.5" />
        <span className="min-w-0">
          {t("limit.goesOn", { time: formatClock(until) })}
          {detail && <span className="line-clamp-2 text-muted">{detail}</span>}
        </span>
      </span>
    )
  );
}
