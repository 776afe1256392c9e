import type { UsageUpdate } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { Usage } from "../../../contract/host-protocol.ts";
import { type Listener, NO_USAGE, totalOf } from "../backend.ts";

const count = z.int().nonnegative();
const reportedUsage = z.object({
  totalTokens: count,
  inputTokens: count,
  outputTokens: count,
  thoughtTokens: count.nullish(),
  cachedReadTokens: count.nullish(),
  cachedWriteTokens: count.nullish(),
});

/** Agents differ in whether the input includes what was cached, and the output the thoughts. Their total tells. */
function usageOf(reported: z.infer<typeof reportedUsage>): Usage {
  const { totalTokens, inputTokens, outputTokens } = reported;
  const [read, written] = [reported.cachedReadTokens ?? 0, reported.cachedWriteTokens ?? 0];
  const isCacheApart = totalTokens >= inputTokens + outputTokens + read + written;
  return {
    inputTokens: Math.max(0, isCacheApart ? inputTokens + written : inputTokens - read),
    cachedTokens: read,
    outputTokens: outputTokens + (reported.thoughtTokens ?? 0),
  };
}

function tokensIn({ inputTokens, cachedTokens, outputTokens }: Usage): number {
  return inputTokens + cachedTokens + outputTokens;
}

/** What one run has used. An agent may give several accounts of the same tokens, each with gaps, so the fullest counts. */
export class Spending {
  readonly #accounts: Partial<Record<"records" | "answers" | "requests", Usage>> = {};
  #sessionUsd: number | undefined;

  /** `earlierUsd` is what the session had cost before this run. */
  constructor(
    private readonly listener: Pick<Listener, "usage">,
    private readonly earlierUsd: number,
  ) {}

  get hasTokens(): boolean {
    return Object.keys(this.#accounts).length > 0;
  }

  get hasCost(): boolean {
    return (this.#accounts.records?.costUsd ?? this.#sessionUsd) !== undefined;
  }

  /** The cost is the whole session's. It is 0 where the agent knows no price. */
  update({ cost }: UsageUpdate): void {
    if (cost?.currency !== "USD" || cost.amount <= 0) return;
    this.#sessionUsd = cost.amount;
    this.#report();
  }

  /** `isTotal` where the figures include the earlier ones. What is no count of tokens is ignored. */
  add(account: "answers" | "requests", figures: unknown, isTotal = false): void {
    const reported = reportedUsage.safeParse(figures).data;
    if (!reported) return;
    this.#accounts[account] = totalOf([(!isTotal && this.#accounts[account]) || NO_USAGE, usageOf(reported)]);
    this.#report();
  }

  record(totals: Usage): void {
    this.#accounts.records = totals;
    this.#report();
  }

  #report(): void {
    const [fullest = NO_USAGE] = Object.values(this.#accounts).sort((a, b) => tokensIn(b) - tokensIn(a));
    const costUsd = this.#accounts.records?.costUsd;
    const totals = { ...fullest, ...(costUsd !== undefined && { costUsd }) };
    const usd = this.#sessionUsd;
    if (usd === undefined || costUsd !== undefined) this.listener.usage(totals);
    // Less than before shows an agent that counts from its own start.
    else
      this.listener.usage(
        { ...totals, costUsd: usd < this.earlierUsd ? usd : usd - this.earlierUsd },
        { costUsd: usd },
      );
  }
}
