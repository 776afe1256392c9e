import { CircleCheck, CircleDashed, CircleDot, CircleSlash, Contrast } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { InboxKind } from "../../../src/contract/vocabulary.ts";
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

/** What the idea first needs from the person or, if their Inbox holds nothing of it, its stage. */
export function StandingBadge({ hint, waitsFor: [kind] }: { hint: BadgeHint; waitsFor: InboxKind[] }): ReactNode {
  const t = useWords();
  const { t: ofInbox } = useTranslation("inbox");
  // Submitted work that is not in the Inbox is being reviewed by Chorus.
  if (!kind) return <IdeaBadge hint={hint === "verify_work" ? "building" : hint} />;
  if (kind === "answer_questions" && hint === "researching")
    return <Badge tone="amber">{t("verifyElaboration")}</Badge>;
  if (kind in TONE_OF) return <IdeaBadge hint={kind as BadgeHint} />;
  return <Badge tone="amber">{ofInbox(`kind.${kind}`)}</Badge>;
}

export function IdeaStatusIcon({ status }: { status: Idea["derivedStatus"] }): ReactNode {
  const { Icon, colour } = STATUS_LOOKS[status];
  return <Icon className={colour} />;
}
