const DEFAULT_ROUNDS = 3;

export function isOff(value: string | undefined): boolean {
  return /^(off|false|no|0)$/i.test(value?.trim() ?? "");
}

/** How often an idea's whole change may fail its review: 0 for no limit, and undefined where it gets no review. */
export function codeReviewRoundsIn(env: Record<string, string | undefined>): number | undefined {
  if (isOff(env.CHORUS_ENABLE_CODE_REVIEWER)) return undefined;
  const rounds = env.CHORUS_MAX_CODE_REVIEW_ROUNDS?.trim() ?? "";
  return /^\d{1,9}$/.test(rounds) ? Number(rounds) : DEFAULT_ROUNDS;
}
