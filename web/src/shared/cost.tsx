import i18next, { t } from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { costIn, countIn, usdIn } from "../../../src/contract/cost.ts";
import type { UsageTotals } from "../../../src/contract/host-protocol.ts";
import { cn } from "../ui/style.ts";

export function formatUsd(usd: number): string {
  return usdIn(i18next.language, usd);
}

export function formatCount(count: number): string {
  return countIn(i18next.language, count);
}

export function formatTokens(count: number): string {
  return t("shared:cost.tokens", { tokens: formatCount(count) });
}

export function formatCost(usage: UsageTotals): string {
  return costIn(i18next.language, usage, formatTokens);
}

/** Pointing at it shows the tokens behind the figure. */
export function Cost({ usage, className }: { usage: UsageTotals; className?: string }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <span title={t("cost.parts", { ...usage })} className={cn("tabular-nums", className)}>
      {formatCost(usage)}
    </span>
  );
}
