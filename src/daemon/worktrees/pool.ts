import { closeSync, existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLockFile } from "../../file-lock.ts";
import { JsonFile } from "../git/json-file.ts";
import type { Repository } from "../git/repository.ts";
import { Worktree } from "../git/worktree.ts";
import { takeOver } from "../process/folder-lock.ts";
import { reservePorts } from "./ports.ts";
import { Slot, type SlotRecord, UNFURNISHED } from "./slot.ts";

const POLL_MS = 50;

/** Workers, checks, reviewers and planners each have their own worktrees, so checks never run where an agent has been. */
export type PoolName = "work" | "check" | "review" | "plan";

export interface Wish {
  /** For a worktree that has to be made. */
  commit: string;
  /** The ref of the owner that wants it. */
  ref?: string;
  /** Worktrees that have been set up for this are preferred. */
  stamp?: string;
  /** Whether the owner of that ref may come back, so that its worktree is better left to it. */
  mayReturn?(ref: string): boolean;
}

interface Place {
  name: string;
  record: SlotRecord | undefined;
}

/** The worktrees of one kind, which all daemons in a clone share. It grows only while every one of them is needed. */
export class Pool {
  constructor(
    private readonly repository: Repository,
    private readonly name: PoolName,
    /** Outside the repository, where its tools would find the copies, and outside `.git`, which clients protect. */
    private readonly folder: string,
    private readonly chorusHome: string,
    /** With this many, it no longer keeps one for an owner that may come back. */
    private readonly spareUpTo: number,
  ) {}

  #fileOf(name: string): JsonFile<SlotRecord> {
    return new JsonFile(join(this.repository.state, `${name}.json`));
  }

  #lockOf(name: string): string {
    return join(this.repository.state, `${name}.lock`);
  }

  #places(): Place[] {
    const isOwn = new RegExp(`^${this.name}-\\d+\\.json$`);
    const names = readdirSync(this.repository.state)
      .filter((file) => isOwn.test(file))
      .map((file) => basename(file, ".json"));
    return names.map((name) => ({ name, record: this.#fileOf(name).read() }));
  }

  /** The places to try, best first. `former` is where the owner last was. */
  *#choices({ stamp, mayReturn }: Wish, places: Place[], former: Place | undefined): Generator<string, never> {
    const lastUse = ({ record }: Place): number => Math.max(0, ...Object.values(record?.visits ?? {}));
    const isKept = ({ record }: Place): boolean => Boolean(record?.owner && mayReturn?.(record.owner.ref));
    const isSetUp = ({ record }: Place): number => Number(record?.setup?.stamp === stamp);
    const ranked = places.sort((a, b) => isSetUp(b) - isSetUp(a) || lastUse(a) - lastUse(b));
    if (former) yield former.name;
    yield* ranked.filter((place) => !isKept(place)).map(({ name }) => name);
    if (places.length >= this.spareUpTo) yield* ranked.filter(isKept).map(({ name }) => name);
    for (let number = 1; ; number++)
      if (!places.some(({ name }) => name === `${this.name}-${number}`)) yield `${this.name}-${number}`;
  }

  async #open(name: string, lock: number, commit: string, port: number, signal: AbortSignal): Promise<Slot> {
    const { mark } = await takeOver(this.#lockOf(name), lock);
    const file = this.#fileOf(name);
    const stored = file.read();
    const folder = stored && existsSync(stored.folder) ? stored.folder : join(this.folder, name);
    const { worktree, isNew } = await Worktree.open(this.repository, folder, commit, signal);
    const record = stored && !isNew ? stored : { folder, visits: {}, furnishing: UNFURNISHED };
    if (record !== stored) await file.write(record);
    return new Slot(worktree, file, record, lock, mark, port);
  }

  /**
   * Gives `work` a worktree for as long as it runs. `isFormer` says whether it is the folder in which the owner last
   * worked. The worktree is as it was left, and what another owner left in it has been saved.
   */
  async use<Result>(
    wish: Wish,
    signal: AbortSignal,
    work: (slot: Slot, isFormer: boolean) => Promise<Result>,
  ): Promise<Result> {
    const { ref = "", commit } = wish;
    const places = this.#places();
    const visitOf = ({ record }: Place): number => record?.visits[ref] ?? 0;
    const [former] = places.filter(visitOf).sort((a, b) => visitOf(b) - visitOf(a));
    const ports = await reservePorts(this.chorusHome);
    try {
      for (const choices = this.#choices(wish, places, former); ; ) {
        const name = choices.next().value;
        // What is left of the owner's last client may still be there, and its work may not be saved yet.
        const mustWait = name === former?.name && former.record?.owner?.ref === ref;
        const lock = mustWait ? await this.#waitFor(name, ref, signal) : tryLockFile(this.#lockOf(name));
        if (lock === undefined) continue;
        try {
          const slot = await this.#open(name, lock, commit, ports.port, signal);
          const isStuck = slot.record.owner?.ref !== ref && (await slot.save().catch((error) => error));
          if (!isStuck) return await work(slot, name === former?.name && ref in slot.record.visits);
        } finally {
          closeSync(lock);
        }
      }
    } finally {
      closeSync(ports.lock);
    }
  }

  /** Gives up once another owner has moved in. */
  async #waitFor(name: string, ref: string, signal: AbortSignal): Promise<number | undefined> {
    for (;;) {
      const lock = tryLockFile(this.#lockOf(name));
      if (lock !== undefined || this.#fileOf(name).read()?.owner?.ref !== ref) return lock;
      await sleep(POLL_MS, null, { signal });
    }
  }

  /** Runs `work` on each idle worktree that matches. */
  async visitIdle(
    matches: (record: SlotRecord) => boolean,
    signal: AbortSignal,
    work: (slot: Slot) => Promise<unknown>,
  ): Promise<void> {
    for (const { name, record } of this.#places()) {
      const lock = record && matches(record) && existsSync(record.folder) ? tryLockFile(this.#lockOf(name)) : undefined;
      if (lock === undefined) continue;
      try {
        const slot = await this.#open(name, lock, "HEAD", 0, signal);
        if (matches(slot.record)) await work(slot);
      } finally {
        closeSync(lock);
      }
    }
  }
}
