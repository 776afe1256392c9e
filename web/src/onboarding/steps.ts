export const STEPS = ["welcome", "agent", "verifier", "key", "install", "test", "done"] as const;
export type Step = (typeof STEPS)[number];

/** The `verifier` of a person who verifies tasks alone. */
export const ME = "me";

/** The address keeps the place through a reload. It never holds a key. */
export interface OnboardingSearch {
  step?: Step;
  agent?: string;
  /** `ME`, or the uuid of the reviewing agent. Undefined until the person has chosen. */
  verifier?: string;
}
