import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fill, WORDING } from "./wording.ts";

export const DEFAULT_REVIEW_ROUNDS = 3;

export interface Settings {
  /** What the client puts before the name of a skill, such as `chorus:`. */
  prefix: string;
  specMode: "openspec" | "lite";
  codeReview: boolean;
  /** 0 is no limit. */
  reviewRounds: number;
}

function isOff(value: string | undefined): boolean {
  return /^(off|false|no|0)$/i.test(value?.trim() ?? "");
}

function hasOpenSpec({ PATH = "" }: NodeJS.ProcessEnv): boolean {
  // npm writes a file of this bare name on Windows too.
  return PATH.split(delimiter).some((folder) => folder !== "" && existsSync(join(folder, "openspec")));
}

export function readSettings(prefix: string, env: NodeJS.ProcessEnv = process.env): Settings {
  const rounds = env.CHORUS_MAX_CODE_REVIEW_ROUNDS?.trim() ?? "";
  return {
    prefix,
    specMode: !isOff(env.CHORUS_OPENSPEC_MODE) && hasOpenSpec(env) ? "openspec" : "lite",
    codeReview: !isOff(env.CHORUS_ENABLE_CODE_REVIEWER),
    reviewRounds: /^\d+$/.test(rounds) ? Number(rounds) : DEFAULT_REVIEW_ROUNDS,
  };
}

export function describeCodeReview({ codeReview, reviewRounds: rounds }: Settings): string {
  if (!codeReview) return WORDING.codeReview.off;
  return rounds === 0 ? WORDING.codeReview.unlimited : fill(WORDING.codeReview.limited, { rounds });
}
