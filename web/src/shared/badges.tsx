import {
  Check,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleSlash,
  CircleUser,
  Contrast,
  type LucideIcon,
  SignalHigh,
  SignalLow,
  SignalMedium,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { DocumentType, Priority, ProposalStatus, TaskStatus, Verdict } from "../../../src/contract/vocabulary.ts";
import { Badge, TONES, type Tone } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";

interface Look {
  tone: Tone;
  icon: LucideIcon;
}

export const TASK_LOOKS: Record<TaskStatus, Look> = {
  open: { tone: "gray", icon: Circle },
  assigned: { tone: "gray", icon: CircleUser },
  in_progress: { tone: "blue", icon: Contrast },
  to_verify: { tone: "amber", icon: CircleDot },
  done: { tone: "green", icon: CircleCheck },
  closed: { tone: "gray", icon: CircleSlash },
};

const PROPOSAL_LOOKS: Record<ProposalStatus, Look> = {
  draft: { tone: "gray", icon: CircleDashed },
  pending: { tone: "amber", icon: CircleDot },
  approved: { tone: "green", icon: CircleCheck },
  closed: { tone: "gray", icon: CircleSlash },
};

const PRIORITY_LOOKS: Record<Priority, Look> = {
  low: { tone: "gray", icon: SignalLow },
  medium: { tone: "gray", icon: SignalMedium },
  high: { tone: "red", icon: SignalHigh },
};

const VERDICT_LOOKS: Record<Verdict, Look> = {
  pass: { tone: "green", icon: Check },
  pass_with_notes: { tone: "green", icon: Check },
  fail: { tone: "red", icon: X },
};

const DOCUMENT_TONES: Record<DocumentType, Tone> = {
  prd: "accent",
  tech_design: "blue",
  adr: "violet",
  spec: "amber",
  guide: "gray",
  report: "green",
};

export function TaskStatusBadge({ status }: { status: TaskStatus }): ReactNode {
  const { t } = useTranslation("shared");
  return <Badge {...TASK_LOOKS[status]}>{t(`taskStatus.${status}`)}</Badge>;
}

export function TaskStatusIcon({ status, className }: { status: TaskStatus; className?: string }): ReactNode {
  const { t } = useTranslation("shared");
  const { tone, icon: Icon } = TASK_LOOKS[status];
  return (
    <Icon role="img" aria-label={t(`taskStatus.${status}`)} className={cn(TONES[tone], "bg-transparent", className)} />
  );
}

export function ProposalStatusBadge({ status }: { status: ProposalStatus }): ReactNode {
  const { t } = useTranslation("shared");
  return <Badge {...PROPOSAL_LOOKS[status]}>{t(`proposalStatus.${status}`)}</Badge>;
}

export function PriorityBadge({ priority }: { priority: Priority }): ReactNode {
  const { t } = useTranslation("shared");
  const name = t(`priority.${priority}`);
  return (
    <Badge {...PRIORITY_LOOKS[priority]} title={t("priorityOf", { priority: name })}>
      {name}
    </Badge>
  );
}

export function VerdictBadge({ verdict }: { verdict: Verdict }): ReactNode {
  const { t } = useTranslation("shared");
  return <Badge {...VERDICT_LOOKS[verdict]}>{t(`verdict.${verdict}`)}</Badge>;
}

export function DocumentTypeBadge({ type }: { type: DocumentType }): ReactNode {
  const { t } = useTranslation("shared");
  return <Badge tone={DOCUMENT_TONES[type]}>{t(`documentType.${type}`)}</Badge>;
}
