import { runsModel } from "../contract/delivery.ts";
import type { Turn } from "../contract/host-protocol.ts";
import type { Bell } from "./bell.ts";
import { oneAtATime } from "./one-at-a-time.ts";

/** A limit on the models that several hosts in one process run at once. */
export class Workers {
  readonly #inTurn = oneAtATime();
  readonly #busy = new Set<string>();
  /** The turns whose client the model's provider is turning away, with its account. Another would fare no better. */
  readonly #limited = new Map<string, string | undefined>();
  readonly #bells = new Set<Bell>();

  constructor(readonly limit: number) {}

  /** When a worker is free again, the hosts are told in the order in which they joined. */
  join(bell: Bell): void {
    this.#bells.add(bell);
  }

  hasRoomFor(accountUuid: string | undefined): boolean {
    return this.#busy.size < this.limit && ![...this.#limited.values()].includes(accountUuid);
  }

  /** Hosts ask one after another, so that two never take the last worker. */
  take(ask: () => Promise<Turn | null>): Promise<Turn | null> {
    return this.#inTurn(async () => {
      const turn = await ask();
      if (turn && runsModel(turn.job?.kind ?? "conversation")) this.#busy.add(turn.uuid);
      return turn;
    });
  }

  setLimited({ uuid }: Turn, accountUuid: string | undefined, isLimited: boolean): void {
    if (isLimited && this.#busy.has(uuid)) this.#limited.set(uuid, accountUuid);
    else if (this.#limited.delete(uuid)) this.ring();
  }

  /** Once the server has heard the turn's end. */
  release({ uuid }: Turn): void {
    this.#limited.delete(uuid);
    if (this.#busy.delete(uuid)) this.ring();
  }

  /** Has every host ask for a turn. */
  ring(): void {
    for (const bell of this.#bells) bell.ring();
  }
}
