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

const CENT = 0.01;

/** What is less than a cent, but not nothing, reads "<$0.01". */
export function usdIn(language: string, usd: number): string {
  if (usd > 0 && usd < CENT) return `<${usdIn(language, CENT)}`;
  return usd.toLocaleString(language, { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" });
}

/** "310k", or "31万" in Chinese. */
export function countIn(language: string, count: number): string {
  return count.toLocaleString(language, { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");
}

/** Money where it is reported, and tokens for the rest: "$4.20", "310k tokens" or "$4.20 + 310k tokens". */
export function costIn(language: string, usage: UsageTotals, wordTokens: (count: number) => string): string {
  const { usd, tokens } = costOf(usage);
  if (usd === undefined) return wordTokens(tokens);
  return tokens > 0 ? `${usdIn(language, usd)} + ${wordTokens(tokens)}` : usdIn(language, usd);
}
