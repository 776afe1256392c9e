import { CircleCheck, CircleDashed, CircleDot, CircleSlash, Contrast } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";
import type { BadgeHint, Idea } from "./idea.ts";
import { useWords } from "./words.ts";

const TONE_OF: Record<BadgeHint, Tone> = {
  open: "gray",
  researching: "blue",
  planning: "blue",
  building: "blue",
  answer_questions: "amber",
  review_proposal: "amber",
  verify_work: "amber",
  done: "green",
  closed: "gray",
};

const STATUS_LOOKS = {
  human_conduct_required: { Icon: CircleDot, colour: "text-amber" },
  in_progress: { Icon: Contrast, colour: "text-blue" },
  todo: { Icon: CircleDashed, colour: "text-muted" },
  done: { Icon: CircleCheck, colour: "text-green" },
  closed: { Icon: CircleSlash, colour: "text-muted" },
};

export function IdeaBadge({ hint }: { hint: BadgeHint }): ReactNode {
  const t = useWords();
  return <Badge tone={TONE_OF[hint]}>{t(`badge.${hint}`)}</Badge>;
}

export function IdeaStatusIcon({ status }: { status: Idea["derivedStatus"] }): ReactNode {
  const { Icon, colour } = STATUS_LOOKS[status];
  return <Icon className={colour} />;
}
