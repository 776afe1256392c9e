import type { CheckResult } from "./delivery.ts";
import type { Obstacle } from "./findings.ts";
import type { BranchNews } from "./shipping.ts";

/** A trial's checks are red on the base too, or on a branch that has all of the base, or else only once they are merged. */
export const TRIAL_FAULTS = ["combination", "base", "branch"] as const;

/** A **trial** merges an idea branch with its base, moves neither, and runs the checks on the result. */
export interface Trial {
  conflicts: string[];
  /** Empty if there are conflicts. */
  checks: CheckResult[];
  fault: (typeof TRIAL_FAULTS)[number] | null;
  /** The tasks whose commits the base would gain, which may be those of other ideas too. */
  taskUuids: string[];
  /** The subjects of the commits that it would gain, and that Chorus did not make. */
  otherCommits: string[];
  /** The git remote that a pull request would go to. */
  remote: string | null;
  /** How many commits of the local base a push of the branch would publish too. */
  unpushed: number;
}

/** Whether a worker has to bring the base into the branch before it can ship. */
export function needsMending({ conflicts, fault }: Trial): boolean {
  return conflicts.length > 0 || fault === "combination";
}

/** `POST /api/turns/:turnUuid/shipment` */
export interface ShipReport extends BranchNews {
  /** The two commits of the trial. The tip differs from the job's head if a person has committed on the branch. */
  tip?: string;
  baseCommit?: string;
  trial?: Trial;
  diff?: string;
  /** Why it could not be tried or shipped, with the remedy. */
  problem?: string;
  /** The problem as data, where the web app has words for it. */
  obstacle?: Obstacle;
}
