import { Check, CircleCheck, CircleDashed, CircleX, type LucideIcon, Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { outputIn, passerIn } from "../../../src/contract/evidence.ts";
import type { Mark } from "../../../src/contract/vocabulary.ts";
import { useWrite, write } from "../api/hooks.ts";
import { CheckCommand } from "../shared/check-command.tsx";
import { FoldedMarkdown, Markdown } from "../shared/markdown.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Section } from "../ui/page.tsx";
import { askReason } from "../ui/prompts.tsx";
import { cn } from "../ui/style.ts";
import { canVerify } from "./can-verify.ts";
import type { Criterion, Task } from "./types.ts";

const MARK_LOOKS: Record<Mark, { icon: LucideIcon; colour: string }> = {
  pending: { icon: CircleDashed, colour: "text-muted" },
  passed: { icon: CircleCheck, colour: "text-green" },
  failed: { icon: CircleX, colour: "text-red" },
};

export function MarkIcon({ mark }: { mark: Mark }): ReactNode {
  const { t } = useTranslation("tasks");
  const { icon: Icon, colour } = MARK_LOOKS[mark];
  return <Icon role="img" aria-label={t(`criteria.mark.${mark}`)} className={cn("mt-0.5", colour)} />;
}

export function CriteriaSection({ task }: { task: Task }): ReactNode {
  const { t } = useTranslation("tasks");
  const { passed, total } = task.acceptanceSummary;
  return (
    <Section
      title={t("criteria.title")}
      actions={<span className="text-muted text-xs">{t("criteria.progress", { passed, total })}</span>}
    >
      <CriteriaList criteria={task.acceptanceCriteriaItems} taskUuid={canVerify(task) ? task.uuid : undefined} />
    </Section>
  );
}

/** Both sides of each criterion. With `taskUuid`, the person can mark the verifier's. */
export function CriteriaList({ criteria, taskUuid }: { criteria: Criterion[]; taskUuid?: string }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <ul className="divide-y rounded-lg border">
      {criteria.map((criterion) => (
        <li key={criterion.uuid} className="flex flex-col gap-1.5 px-3 py-2.5">
          <div className="flex items-start gap-2">
            <Markdown className="min-w-0 flex-1 font-medium">{criterion.description}</Markdown>
            {!criterion.required && <Badge>{t("criteria.optional")}</Badge>}
          </div>
          {criterion.check && <CheckCommand command={criterion.check} />}
          {(taskUuid || criterion.devStatus !== "pending" || criterion.status !== "pending") && (
            <>
              <Side
                side="worker"
                mark={criterion.devStatus}
                evidence={criterion.devEvidence}
                command={criterion.check}
              />
              <Side side="verifier" mark={criterion.status} evidence={criterion.evidence}>
                {taskUuid && <MarkButtons taskUuid={taskUuid} criterion={criterion} />}
              </Side>
            </>
          )}
        </li>
      ))}
    </ul>
  );
}

interface SideProps {
  side: "worker" | "verifier";
  mark: Mark;
  evidence?: string | null;
  /** With it, the evidence is what this command printed, and so no Markdown. */
  command?: string | null;
  children?: ReactNode;
}

function Side({ side, mark, evidence, command, children }: SideProps): ReactNode {
  const { t } = useTranslation("tasks");
  const output = command && evidence && outputIn(evidence, command).trim();
  const passer = side === "verifier" && evidence && passerIn(evidence);
  const isUnproven = side === "worker" && mark === "passed" && !evidence?.trim();
  return (
    <div data-side={side} className="flex items-start gap-2">
      <span className="w-12 shrink-0 text-muted text-xs leading-5">{t(`criteria.${side}`)}</span>
      <MarkIcon mark={mark} />
      <div className="min-w-0 flex-1">
        {output ? (
          <Fold height={60}>
            <p className="whitespace-pre-wrap font-mono text-xs leading-5">{output}</p>
          </Fold>
        ) : passer ? (
          t("criteria.passedBy", { name: passer })
        ) : evidence?.trim() && !command ? (
          <FoldedMarkdown height={160}>{evidence}</FoldedMarkdown>
        ) : isUnproven ? (
          <span className="text-amber">{t("criteria.noEvidence")}</span>
        ) : (
          <span aria-hidden className="text-muted">
            {t(`criteria.mark.${mark}`)}
          </span>
        )}
      </div>
      {children}
    </div>
  );
}

function MarkButtons({ taskUuid, criterion }: { taskUuid: string; criterion: Criterion }): ReactNode {
  const { t } = useTranslation("tasks");
  const { uuid, description, status } = criterion;
  const pass = useWrite("markAcceptanceCriteria");
  const undo = useWrite("unmarkCriterion");
  const isMarked = status !== "pending";

  function fail(): void {
    askReason({
      keptAs: `failedMark.${uuid}`,
      title: t("criteria.failTitle"),
      description,
      label: t("criteria.failLabel"),
      optional: true,
      action: t("criteria.fail"),
      onSubmit: (evidence) =>
        write("markAcceptanceCriteria", { taskUuid, criteria: [{ uuid, status: "failed", evidence }] }),
    });
  }

  // Pass turns into Undo in place, and so keeps the focus.
  return (
    <div className="-my-1 -mr-1.5 flex shrink-0">
      <Button
        variant="ghost"
        size="sm"
        icon={isMarked ? Undo2 : Check}
        pending={pass.isPending || undo.isPending}
        onClick={() =>
          isMarked
            ? undo.mutate({ taskUuid, criterionUuid: uuid })
            : pass.mutate({ taskUuid, criteria: [{ uuid, status: "passed" }] })
        }
      >
        {t(isMarked ? "criteria.undo" : "criteria.pass")}
      </Button>
      {!isMarked && (
        <Button variant="ghost" size="sm" icon={X} onClick={fail}>
          {t("criteria.fail")}
        </Button>
      )}
    </div>
  );
}
