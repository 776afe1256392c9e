import { FlaskConical, GitBranch, GitMerge, Hammer, type LucideIcon, ScanEye } from "lucide-react";
import type { ReactNode } from "react";
import type { TaskStep } from "../../../src/contract/delivery.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

export const STEP_LOOKS: Record<TaskStep, { tone: Tone; icon: LucideIcon }> = {
  building: { tone: "blue", icon: Hammer },
  checking: { tone: "blue", icon: FlaskConical },
  reviewing: { tone: "violet", icon: ScanEye },
  merging: { tone: "green", icon: GitMerge },
};

export function StepBadge({ step }: { step: TaskStep }): ReactNode {
  return <Badge {...STEP_LOOKS[step]}>{useWords()(`shared:step.${step}`)}</Badge>;
}

export function ChecksBadge({ passed, total }: { passed: number; total: number }): ReactNode {
  const t = useWords();
  return (
    <Badge
      tone={passed === total ? "green" : "red"}
      icon={FlaskConical}
      title={t("checks.cardCount", { passed, total })}
    >
      {passed}/{total}
    </Badge>
  );
}

export function NotMergedBadge(): ReactNode {
  const t = useWords();
  return <Badge title={t("notMergedHint")}>{t("notMerged")}</Badge>;
}

interface BranchProps {
  name: string;
  /** Leaves out the prefix that all of Chorus's branches share, where there is little room. */
  short?: boolean;
  className?: string;
}

export function Branch({ name, short, className }: BranchProps): ReactNode {
  const t = useWords();
  return (
    <span title={t("branchNamed", { name })} className={cn("flex min-w-0 items-center gap-1 text-xs", className)}>
      <GitBranch className="size-3.5 text-muted" />
      <code className="truncate">{short ? name.split("/").at(-1) : name}</code>
    </span>
  );
}
