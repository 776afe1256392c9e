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

/** What one run has used. The protocol says little of that, so an agent's own records count for more. */
export class Spending {
  #reported: Usage | undefined;
  #recorded: Usage | undefined;
  #sessionUsd: number | undefined;

  /** `earlierUsd` is what the session had cost before this run. */
  constructor(
    private readonly listener: Pick<Listener, "usage">,
    private readonly earlierUsd: number,
  ) {}

  get hasTokens(): boolean {
    return (this.#recorded ?? this.#reported) !== undefined;
  }

  get hasCost(): boolean {
    return (this.#recorded?.costUsd ?? this.#sessionUsd) !== undefined;
  }

  /** The cost is the whole session's. It is 0 where the agent knows no price. */
  update({ cost }: UsageUpdate): void {
    if (cost?.currency !== "USD" || cost.amount <= 0) return;
    this.#sessionUsd = cost.amount;
    this.#report();
  }

  /** `isTotal` where the figures include the earlier ones. What is no count of tokens is ignored. */
  add(figures: unknown, isTotal = false): void {
    const reported = reportedUsage.safeParse(figures).data;
    if (!reported) return;
    this.#reported = totalOf([(!isTotal && this.#reported) || NO_USAGE, usageOf(reported)]);
    this.#report();
  }

  record(totals: Usage): void {
    this.#recorded = totals;
    this.#report();
  }

  #report(): void {
    const totals = this.#recorded ?? this.#reported ?? NO_USAGE;
    const usd = this.#sessionUsd;
    if (usd === undefined || totals.costUsd !== undefined) this.listener.usage(totals);
    // Less than before shows an agent that counts from its own start.
    else
      this.listener.usage(
        { ...totals, costUsd: usd < this.earlierUsd ? usd : usd - this.earlierUsd },
        { costUsd: usd },
      );
  }
}
