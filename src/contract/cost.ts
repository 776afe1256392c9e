import type { Usage, UsageTotals } from "./host-protocol.ts";

/** What counts against a budget in tokens. Reading a cache is so cheap and so frequent that it would drown the rest. */
export function billed({ inputTokens, outputTokens }: Pick<Usage, "inputTokens" | "outputTokens">): number {
  return inputTokens + outputTokens;
}

/** How a cost is shown: money where clients have reported it, and the tokens of the rest. */
export function costOf(usage: UsageTotals): { usd: number | undefined; tokens: number } {
  const usd = usage.costUsd;
  return { usd, tokens: usd === undefined ? billed(usage) : (usage.unpricedTokens ?? 0) };
}

export function hasCost(usage: UsageTotals): boolean {
  return Boolean(usage.costUsd) || billed(usage) > 0;
}
