import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "../client/errors.ts";
import { distinct, uuidsOf } from "../contract/collections.ts";
import type { Hold, Survey } from "../contract/delivery.ts";
import { quoted } from "../contract/text.ts";
import { BrokenBase } from "./checks/broken-base.ts";
import { differenceFromCheckout, hasChecks, readBase } from "./checks/settings.ts";
import type { Clone } from "./clone.ts";
import { IdeaBranch } from "./git/idea-branch.ts";
import { ideaBranchOf, type Seat } from "./jobs/job.ts";
import { greenTip } from "./jobs/mending.ts";
import { say } from "./log.ts";
import { tidyBranches } from "./tidy.ts";

const SURVEY_MS = 3000;
/** For what a new commit on the base does not show: a hold that the machine caused, and a branch that has finished. */
const RETRY_MS = 5 * 60_000;

/** Says when something is worth doing again: its key has changed, or some minutes have passed. */
function pace(): (key: string) => boolean {
  let [last, at] = ["", 0];
  return (key) => {
    if (key === last && Date.now() - at < RETRY_MS) return false;
    [last, at] = [key, Date.now()];
    return true;
  };
}

/** What the daemon does for its clone between jobs. It keeps the server told of the bases, and follows them. */
export class Upkeep {
  #survey: Survey = { projects: [], hold: null, stranded: [] };
  #said = new Set<string>();
  #probe: Promise<void> | undefined;
  #tidying: Promise<void> | undefined;
  readonly #isTimeToProbe = pace();
  readonly #isTimeToTidy = pace();

  constructor(
    private readonly seat: Seat,
    private readonly clone: Clone,
    /** From `--project`. */
    private readonly wanted: string[],
    private readonly signal: AbortSignal,
  ) {}

  /** Until `signal` is aborted. */
  async run(): Promise<void> {
    const { signal } = this;
    while (!signal.aborted) {
      const known = this.#baseNames().join();
      await this.#quietly(this.#round());
      if (known === this.#baseNames().join()) await sleep(SURVEY_MS, null, { signal }).catch(() => {});
    }
    await Promise.all([this.#probe, this.#tidying]);
  }

  async #quietly(work: Promise<void>): Promise<void> {
    await work.catch((error) => {
      // The host itself says when the server refuses it.
      if (!this.signal.aborted && !(error instanceof Refusal)) this.#sayNew([["warning", messageOf(error)]], true);
    });
  }

  /** Says each line once, for as long as it stays true. With `besides`, the earlier lines stay true as well. */
  #sayNew(lines: [label: string, text: string][], besides = false): void {
    for (const [label, text] of lines) if (!this.#said.has(text)) say(label, text);
    this.#said = new Set([...(besides ? this.#said : []), ...lines.map(([, text]) => text)]);
  }

  #baseNames(): string[] {
    return distinct(this.#survey.projects.map(({ base }) => base));
  }

  async #round(): Promise<void> {
    const { seat, clone, signal } = this;
    const { repository } = clone;
    const names = this.#baseNames();
    const bases = await Promise.all(names.map((name) => readBase(repository, name).catch((error: Error) => error)));
    // A file that cannot be read may well declare checks.
    const facts = bases.map((base, index) => ({
      name: names[index],
      hasChecks: base instanceof Error || hasChecks(base),
    }));
    this.#survey = await seat.post<Survey>("survey", { bases: facts }, signal);

    const { projects, hold, stranded } = this.#survey;
    const warnings = [
      ...bases.flatMap((base) =>
        base instanceof Error ? base.message : (differenceFromCheckout(repository, base) ?? []),
      ),
      ...stranded.map(
        (name) =>
          `The branch ${name} is in another clone, where no daemon is online, so its tasks wait. Start one there. If that clone is gone, remove the project's repository in its settings, and link it again.`,
      ),
      ...this.wanted
        .filter((uuid) => !uuidsOf(projects).includes(uuid))
        .map(
          (uuid) =>
            `--project ${uuid} names no project, or one that is linked to another repository. Change that in the project's settings.`,
        ),
    ];
    if (projects.length === 0 && this.wanted.length === 0)
      warnings.push(
        "No project is linked to this repository, so there is nothing to take. Link one in its settings, or with --project.",
      );
    this.#sayNew([
      ...projects.map(({ name, base }): [string, string] => ["linked", `${quoted(name)} is built here, from ${base}.`]),
      ...warnings.map((text): [string, string] => ["warning", text]),
    ]);

    for (const name of IdeaBranch.unsettled(repository)) await ideaBranchOf({ seat, clone }, name, signal).find();
    const state = bases.map((base) => (base instanceof Error ? base.message : base.commit)).join();
    if (names.length === 0) return;
    if (hold && !this.#probe && this.#isTimeToProbe(state + hold.message.slice(0, 100)))
      this.#probe = this.#quietly(this.#liftIfMended(hold)).finally(() => {
        this.#probe = undefined;
      });
    if (!this.#tidying && this.#isTimeToTidy(state))
      this.#tidying = this.#quietly(this.#tidy()).finally(() => {
        this.#tidying = undefined;
      });
  }

  async #liftIfMended({ base, ideaBranch }: Hold): Promise<void> {
    const { seat, clone, signal } = this;
    const branch = ideaBranch ? ideaBranchOf({ seat, clone }, ideaBranch, signal) : undefined;
    try {
      await greenTip(clone, await readBase(clone.repository, base), branch, { signal, output: () => {} }, true);
    } catch (error) {
      if (error instanceof BrokenBase) return;
      throw error;
    } finally {
      clone.checker.forgetFailures();
    }
    await seat.post("survey", { mended: true }, signal);
    say("mended", `${base} passes again, so the work goes on.`);
  }

  /** Also ends what a killed daemon left running, and puts the edits of its workers on their branches. */
  async #tidy(): Promise<void> {
    const { seat, clone, signal } = this;
    for (const pool of Object.values(clone.pools))
      await pool.visitIdle(
        ({ isUnsaved }) => Boolean(isUnsaved),
        signal,
        (slot) => slot.save(),
      );
    await tidyBranches(seat, clone, signal);
    await clone.checker.prune();
  }
}
