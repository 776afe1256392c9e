import type { Delivery } from "./shippable.ts";

export type Stage =
  NonNullable<Delivery["waitsFor"]> | Exclude<Delivery["state"], "building"> | "set_aside" | "objected" | "pushed";

/** A delivery's state, as finely as a person is told it. */
export function stageOf({ state, waitsFor, isSetAside, objections, pullRequestUrl }: Delivery): Stage {
  if (state === "building") return waitsFor ?? "tasks";
  if (isSetAside) return "set_aside";
  if (state !== "pull_request") return state;
  if (objections.length > 0) return "objected";
  return pullRequestUrl ? "pull_request" : "pushed";
}

/** Whether a person can order it shipped, if need be despite the review of its whole change. */
export function canShip(delivery: Delivery): boolean {
  return ["ready", "set_aside", "review", "review_fixes"].includes(stageOf(delivery));
}
