import type { Usage as ReportedUsage, UsageUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Usage } from "../../../contract/host-protocol.ts";
import { type Listener, NO_USAGE, totalOf } from "../backend.ts";

/** Agents differ in whether the input includes what was cached, and the output the thoughts. Their total tells. */
function usageOf(reported: ReportedUsage): Usage {
  const { totalTokens, inputTokens, outputTokens } = reported;
  const [read, written] = [reported.cachedReadTokens ?? 0, reported.cachedWriteTokens ?? 0];
  const isCacheApart = totalTokens >= inputTokens + outputTokens + read + written;
  return {
    inputTokens: Math.max(0, isCacheApart ? inputTokens + written : inputTokens - read),
    cachedTokens: read,
    outputTokens: outputTokens + (reported.thoughtTokens ?? 0),
  };
}

/** What one run has used, from the little that the protocol says of it. */
export class Spending {
  /** Of the prompts that have been answered. */
  #counted: Usage | undefined;
  /** Of the prompt that is under way, with no word on which were input, cached or output. */
  #unsorted = 0;
  #sessionUsd: number | undefined;

  /** `earlierUsd` is what the session had cost before this run. */
  constructor(
    private readonly listener: Pick<Listener, "usage">,
    private readonly earlierUsd: number,
  ) {}

  get hasTokens(): boolean {
    return this.#counted !== undefined || this.#unsorted > 0;
  }

  get hasCost(): boolean {
    return (this.#sessionUsd ?? this.#counted?.costUsd) !== undefined;
  }

  /** The cost is the whole session's. It is 0 where the agent knows no price. */
  update({ used, cost }: UsageUpdate, isOfOneRequest: boolean): void {
    if (isOfOneRequest) this.#unsorted += used;
    if (cost?.currency === "USD" && cost.amount > 0) this.#sessionUsd = cost.amount;
    this.#report();
  }

  addPrompt(reported: ReportedUsage): void {
    this.replace(totalOf([this.#counted ?? NO_USAGE, usageOf(reported)]));
  }

  replace(totals: Usage): void {
    [this.#counted, this.#unsorted] = [totals, 0];
    this.#report();
  }

  #report(): void {
    if (!this.hasTokens && !this.hasCost) return;
    const totals = totalOf([this.#counted ?? NO_USAGE, { ...NO_USAGE, inputTokens: this.#unsorted }]);
    const usd = this.#sessionUsd;
    // Less than before shows an agent that counts from its own start.
    const cost = usd !== undefined && { costUsd: usd < this.earlierUsd ? usd : usd - this.earlierUsd };
    this.listener.usage({ ...totals, ...cost }, usd === undefined ? undefined : { costUsd: usd });
  }
}
