import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "../client/errors.ts";
import type { Endpoint } from "../client/http.ts";
import { rest } from "../client/rest.ts";
import {
  CUT_MARGIN,
  type EndedTurn,
  HEARTBEAT_SECONDS,
  MAX_ERROR_TEXT,
  MAX_OUTPUT_TEXT,
  type Output,
  type Report,
  type ReportReply,
  type Turn,
  type TurnEnd,
  UNHEARD_SECONDS,
  type Usage,
} from "../contract/host-protocol.ts";
import { clip } from "../contract/text.ts";
import { Bell } from "./bell.ts";
import { persist } from "./retry.ts";

const HEARTBEAT_MS = (HEARTBEAT_SECONDS / 2) * 1000;
/** Leaves the client its 10 s to end before the server gives the turn to another host. */
const OUT_OF_REACH_MS = (UNHEARD_SECONDS - 15) * 1000;
const GATHER_MS = 200;
/** So many entries fit in one request, whatever characters they hold. */
const OUTPUT_PER_REPORT = 50;

export type StopReason = NonNullable<ReportReply["stop"]> | "out_of_reach";

/** What the code that runs a turn sees of the host. */
export interface Progress {
  /** Aborted, with a `StopReason`, when the client has to end. Return once it has; the `outcome` is then ignored. */
  readonly signal: AbortSignal;
  /** The key for the client of a build or a review. */
  readonly key: string | undefined;
  output(entry: Output): void;
  /** This turn's totals so far. */
  usage(totals: Usage): void;
  /** `usage` is that session's, over all its turns. */
  session(sessionId: string, usage?: Usage): void;
  /** Says whether the client has done all its work. If it has, a stop which comes after this leaves the turn `done`. */
  finished(isFinished?: boolean): void;
  /** Says whether the model's provider is turning the client away. While it is, the host starts no other model. */
  limited(isLimited: boolean): void;
  /** Resolves once the server has all that was said. */
  flush(): Promise<void>;
  /** Calls a route under `turns/:turnUuid`, again and again while the server is out of reach. */
  post<Data>(route: string, body: object, giveUp?: AbortSignal): Promise<Data>;
}

/** A throw counts as `failed`. */
export type RunTurn = (turn: Turn, progress: Progress) => Promise<TurnEnd>;

export interface TurnResult extends TurnEnd {
  stop: StopReason | undefined;
  usage: Usage | undefined;
  /** Undefined if the server could not be told. It then finds out from the silence. */
  ended: EndedTurn | undefined;
}

const OUTCOME_OF_STOP: Partial<Record<StopReason, TurnEnd>> = {
  shutdown: { outcome: "shutdown" },
  out_of_reach: { outcome: "crashed", error: "The host could not reach the server, and ended the client." },
};

/** One turn's dealings with the server, from its first report to its end. */
export class RunningTurn implements Progress {
  readonly #stopping = new AbortController();
  readonly #bell = new Bell();
  readonly #backlog: Output[] = [];
  readonly #facts: Pick<Report, "sessionId" | "sessionUsage"> & { usage?: Usage } = {};
  #number = 0;
  #isFinished = false;
  #reports: Promise<void> = Promise.resolve();
  #refusal: string | undefined;
  #outOfReach: NodeJS.Timeout | undefined;

  /** Once `shutdown` is aborted, no call is repeated. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly turn: Turn,
    readonly key: string | undefined,
    private readonly shutdown: AbortSignal,
    readonly limited: Progress["limited"],
  ) {}

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  output(entry: Output): void {
    this.#backlog.push({ ...entry, text: clip(entry.text, MAX_OUTPUT_TEXT + CUT_MARGIN) });
    this.reportSoon();
  }

  usage(totals: Usage): void {
    this.#facts.usage = totals;
    this.reportSoon();
  }

  session(sessionId: string, usage?: Usage): void {
    this.#facts.sessionId = sessionId;
    this.#facts.sessionUsage = usage;
    this.reportSoon();
  }

  finished(isFinished = true): void {
    if (!this.signal.aborted) this.#isFinished = isFinished;
  }

  reportSoon(): void {
    this.#bell.ring();
  }

  /** The first reason stands. */
  stop(reason: StopReason): void {
    this.#stopping.abort(reason);
  }

  flush(): Promise<void> {
    this.#reports = this.#reports
      .then(async () => {
        do await this.#report();
        while (this.#backlog.length > 0);
      })
      .catch((error) => {
        if (error instanceof Refusal && error.status !== 404) this.#refusal ??= error.message;
        this.stop("ended");
      });
    return this.#reports;
  }

  /** Never rejects. */
  async run(runTurn: RunTurn): Promise<TurnResult> {
    const timeLimit = setTimeout(() => this.stop("time_limit"), this.turn.timeLimitSeconds * 1000);
    this.#heardAt(Date.now());
    let running = true;
    void (async () => {
      while (running) {
        await this.#bell.wait(HEARTBEAT_MS);
        if (running) await sleep(GATHER_MS);
        if (running) await this.flush();
      }
    })();

    const own = await runTurn(this.turn, this).catch(
      (error): TurnEnd => ({ outcome: "failed", error: messageOf(error) }),
    );
    const stop: StopReason | undefined = this.#isFinished ? undefined : this.signal.reason;
    const end = this.#endAfter(stop, own);
    if (end.outcome === "limited") this.limited(true);
    clearTimeout(timeLimit);
    running = false;
    this.#bell.ring();
    await this.flush();
    clearTimeout(this.#outOfReach);

    const body = { ...end, error: end.error && clip(end.error, MAX_ERROR_TEXT + CUT_MARGIN) };
    const ended = await this.post<EndedTurn>("end", body).catch(() => undefined);
    return { ...end, stop, usage: this.#facts.usage, ended };
  }

  #endAfter(stop: StopReason | undefined, own: TurnEnd): TurnEnd {
    if (!stop) return own;
    if (stop === "ended" && this.#refusal) return { outcome: "failed", error: this.#refusal };
    return OUTCOME_OF_STOP[stop] ?? { outcome: "stopped", changedFiles: own.changedFiles };
  }

  async #report(): Promise<void> {
    const report: Report = {
      number: ++this.#number,
      output: this.#backlog.splice(0, OUTPUT_PER_REPORT),
      ...this.#facts,
    };
    const { stop } = await this.post<ReportReply>("reports", report);
    if (stop) this.stop(stop);
  }

  post<Data>(route: string, body: object, giveUp: AbortSignal = this.shutdown): Promise<Data> {
    return persist(async () => {
      const sentAt = Date.now();
      const data = await rest<Data>(this.endpoint, "POST", `/turns/${this.turn.uuid}/${route}`, { body });
      if (route === "reports") this.#heardAt(sentAt);
      return data;
    }, giveUp);
  }

  #heardAt(time: number): void {
    clearTimeout(this.#outOfReach);
    this.#outOfReach = setTimeout(() => this.stop("out_of_reach"), time + OUT_OF_REACH_MS - Date.now());
  }
}
