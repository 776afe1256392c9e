import i18next, { t } from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { costOf } from "../../../src/contract/cost.ts";
import type { UsageTotals } from "../../../src/contract/host-protocol.ts";
import { cn } from "../ui/style.ts";

const CENT = 0.01;

/** What is less than a cent, but not nothing, reads "<$0.01". */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < CENT) return `<${formatUsd(CENT)}`;
  return usd.toLocaleString(i18next.language, { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" });
}

/** "310k", or "31万" in Chinese. */
export function formatCount(count: number): string {
  return count.toLocaleString(i18next.language, { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");
}

export function formatTokens(count: number): string {
  return t("shared:cost.tokens", { tokens: formatCount(count) });
}

/** Money where it is reported, and tokens for the rest: "$4.20", "310k tokens" or "$4.20 + 310k tokens". */
export function formatCost(usage: UsageTotals): string {
  const { usd, tokens } = costOf(usage);
  if (usd === undefined) return formatTokens(tokens);
  return tokens > 0 ? `${formatUsd(usd)} + ${formatTokens(tokens)}` : formatUsd(usd);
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
