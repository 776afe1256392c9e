import { type JobKindName, type ModelKind, runsModel } from "../contract/delivery.ts";
import type { Turn } from "../contract/host-protocol.ts";
import type { Bell } from "./bell.ts";
import { oneAtATime } from "./one-at-a-time.ts";

/** The order in which the server offers jobs to one host, kept here among several: no build starts while others wait. */
const PRECEDENCE: readonly ModelKind[] = ["review", "conversation", "build"];

/** One of the hosts that share the workers. */
export interface Member {
  bell: Bell;
  kinds: readonly JobKindName[];
  accountUuid: string | undefined;
}

/** A limit on the models that several hosts in one process run at once. */
export class Workers {
  readonly #inTurn = oneAtATime();
  readonly #busy = new Set<string>();
  /** The turns whose client the model's provider is turning away, with its account. Another would fare no better. */
  readonly #limited = new Map<string, string | undefined>();
  readonly #members = new Set<Member>();
  /** Who is yet to be offered a worker that has become free, and for what. An offer waits for those before it. */
  #offers: { member: Member; kind: ModelKind }[] = [];

  constructor(readonly limit: number) {}

  /** For one kind of job, the host that joined first is offered a worker first. */
  join(member: Member): void {
    this.#members.add(member);
  }

  leave(member: Member): void {
    this.#members.delete(member);
    this.offer();
  }

  /** Whether the host may start a model for that kind of job now. */
  hasRoomFor(member: Member, kind: ModelKind): boolean {
    const isOthersTurn = this.#offersBehindOthers(member).some((offer) => offer.kind === kind);
    return !isOthersTurn && this.#busy.size < this.limit && ![...this.#limited.values()].includes(member.accountUuid);
  }

  /** Hosts ask one after another, so that two never take the last worker. */
  take(member: Member, ask: () => Promise<Turn | null>): Promise<Turn | null> {
    return this.#inTurn(async () => {
      const behind = this.#offersBehindOthers(member);
      const due = this.#offers.filter((offer) => offer.member === member && !behind.includes(offer));
      const turn = await ask();
      if (turn && runsModel(turn.job?.kind ?? "conversation")) this.#busy.add(turn.uuid);
      if (!turn && due.length > 0) {
        this.#offers = this.#offers.filter((offer) => !due.includes(offer));
        this.#offers[0]?.member.bell.ring();
      }
      return turn;
    });
  }

  setLimited({ accountUuid }: Member, { uuid }: Turn, isLimited: boolean): void {
    if (isLimited && this.#busy.has(uuid)) this.#limited.set(uuid, accountUuid);
    else if (this.#limited.delete(uuid)) this.offer();
  }

  /** Once the server has heard the turn's end. */
  release({ uuid }: Turn): void {
    this.#limited.delete(uuid);
    if (this.#busy.delete(uuid)) this.offer();
  }

  /** Has the hosts ask for a turn, each when those before it have found none. */
  offer(): void {
    this.#offers = PRECEDENCE.flatMap((kind) =>
      [...this.#members].filter(({ kinds }) => kinds.includes(kind)).map((member) => ({ member, kind })),
    );
    this.#offers[0]?.member.bell.ring();
  }

  #offersBehindOthers(member: Member) {
    const others = this.#offers.findIndex((offer) => offer.member !== member);
    return others < 0 ? [] : this.#offers.slice(others).filter((offer) => offer.member === member);
  }
}
