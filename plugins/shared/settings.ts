import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { WORKERS_VARIABLE } from "../../src/client/connection.ts";
import { codeReviewRoundsIn, isOff } from "../../src/contract/code-review.ts";
import { fill, WORDING } from "./wording.ts";

/**
 * A `lead` builds, and runs its own workers and reviewers. In a repository the daemon does that, and starts a client
 * either as a `planner`, or for one `job` whose prompt says all that it needs.
 */
type Role = "lead" | "planner" | "job";

export interface Settings {
  /** What the client puts before the name of a skill, such as `chorus:`. */
  prefix: string;
  role: Role;
  specMode: "openspec" | "lite";
  /** 0 is no limit, and undefined is no review. */
  codeReviewRounds: number | undefined;
}

export function roleIn(env: NodeJS.ProcessEnv = process.env): Role {
  if (env.CHORUS_JOB) return "job";
  return env[WORKERS_VARIABLE] ? "planner" : "lead";
}

function hasOpenSpec({ PATH = "" }: NodeJS.ProcessEnv): boolean {
  // npm writes a file of this bare name on Windows too.
  return PATH.split(delimiter).some((folder) => folder !== "" && existsSync(join(folder, "openspec")));
}

export function readSettings(prefix: string, env: NodeJS.ProcessEnv = process.env): Settings {
  return {
    prefix,
    role: roleIn(env),
    specMode: !isOff(env.CHORUS_OPENSPEC_MODE) && hasOpenSpec(env) ? "openspec" : "lite",
    codeReviewRounds: codeReviewRoundsIn(env),
  };
}

export function describeCodeReview({ codeReviewRounds: rounds }: Settings): string {
  if (rounds === undefined) return WORDING.codeReview.off;
  return rounds === 0 ? WORDING.codeReview.unlimited : fill(WORDING.codeReview.limited, { rounds });
}
