export const STEPS = ["welcome", "agent", "key", "install", "test", "done"] as const;
export type Step = (typeof STEPS)[number];

/** The address keeps the place through a reload. It never holds the key. */
export interface OnboardingSearch {
  step?: Step;
  agent?: string;
}
