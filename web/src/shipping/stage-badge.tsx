import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";
import type { Delivery } from "./shippable.ts";
import { type Stage, stageOf } from "./stage.ts";
import { useWords } from "./words.ts";

const TONE_OF: Record<Stage, Tone> = {
  tasks: "blue",
  trial: "blue",
  review: "violet",
  review_fixes: "red",
  ready: "amber",
  set_aside: "gray",
  shipping: "blue",
  pull_request: "violet",
  pushed: "violet",
  objected: "red",
  shipped: "green",
};

export function StageBadge({ delivery }: { delivery: Delivery }): ReactNode {
  const stage = stageOf(delivery);
  return <Badge tone={TONE_OF[stage]}>{useWords()(`stage.${stage}`)}</Badge>;
}
