import { ArrowRight, Check } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { BadgeHint } from "../../../src/features/ideas/progress.ts";
import { AssignMenu } from "../shared/assign-menu.tsx";
import { EntityLink } from "../shared/links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { References } from "../shared/references.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { IdeaUsage } from "../workspace/idea-usage.tsx";
import { DECIDING_TAB, useAddress } from "./address.ts";
import { DocumentList } from "./document-panel.tsx";
import type { Idea } from "./idea.ts";
import { IdeaBadge, IdeaStatusIcon } from "./idea-badge.tsx";

export function OverviewTab({ idea }: { idea: Idea }): ReactNode {
  const { t } = useTranslation("ideas");
  const { uuid, project, parent, children, reports } = idea;
  return (
    <div className="flex flex-col gap-6">
      <dl className="grid auto-rows-[minmax(1.75rem,auto)] grid-cols-[5.5rem_minmax(0,1fr)] items-center [&>dt]:text-muted">
        <dt>{t("overview.status")}</dt>
        <dd className="flex">
          <IdeaBadge hint={idea.badgeHint} />
        </dd>
        <dt>{t("overview.assignee")}</dt>
        <dd className="-ml-2 flex">
          <AssignMenu type="idea" uuid={uuid} assignee={idea.assignee} />
        </dd>
        <dt>{t("overview.created")}</dt>
        <dd className="flex items-center gap-2">
          <ActorName actor={idea.createdBy} />
          <Time value={idea.createdAt} className="text-muted" />
        </dd>
        {parent && (
          <>
            <dt>{t("overview.parent")}</dt>
            <dd>
              <EntityLink type="idea" uuid={parent.uuid} projectUuid={project.uuid} className="link">
                {parent.title}
              </EntityLink>
            </dd>
          </>
        )}
      </dl>
      {idea.content && (
        <Fold height={320}>
          <Markdown className="text-base">{idea.content}</Markdown>
        </Fold>
      )}
      {!idea.isContainer && <Timeline idea={idea} />}
      <IdeaUsage ideaUuid={uuid} />
      {children.length > 0 && (
        <Section title={t("overview.children")}>
          <ul className="card divide-y overflow-hidden">
            {children.map((child) => (
              <li key={child.uuid}>
                <EntityLink
                  type="idea"
                  uuid={child.uuid}
                  projectUuid={project.uuid}
                  className="flex items-center gap-2 px-3 py-2 -outline-offset-2 hover:bg-subtle"
                >
                  <IdeaStatusIcon status={child.derivedStatus} />
                  <span className="min-w-0 flex-1">{child.title}</span>
                  <span className="text-muted text-xs">{t(`status.${child.derivedStatus}`)}</span>
                </EntityLink>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {reports.length > 0 && (
        <Section title={t("overview.reports")}>
          <DocumentList documents={reports} />
        </Section>
      )}
      <References targetType="idea" targetUuid={uuid} references={idea.references} />
    </div>
  );
}

const STAGES = ["idea", "elaboration", "proposal", "tasks", "done"] as const;

const STAGE_OF: Record<BadgeHint, (typeof STAGES)[number]> = {
  open: "idea",
  researching: "elaboration",
  answer_questions: "elaboration",
  planning: "proposal",
  review_proposal: "proposal",
  building: "tasks",
  verify_work: "tasks",
  done: "done",
};

const DOTS = {
  passed: "border-green bg-green text-surface",
  current: "border-[5px] border-primary",
  ahead: "border-line-strong",
};

function Timeline({ idea }: { idea: Idea }): ReactNode {
  const { t } = useTranslation("ideas");
  const { show } = useAddress();
  const { badgeHint, taskCount: total, finishedTaskCount: done } = idea;
  const isValidating = idea.elaborationStatus === "validating";
  const tab = isValidating ? "elaboration" : DECIDING_TAB[badgeHint];
  const reached = STAGES.indexOf(STAGE_OF[badgeHint]);

  function stateOf(index: number): keyof typeof DOTS {
    if (index < reached || badgeHint === "done") return "passed";
    return index === reached ? "current" : "ahead";
  }

  return (
    <div className="card">
      <ol aria-label={t("overview.stages")} className="grid grid-cols-5 px-1 pt-4 pb-3">
        {STAGES.map((stage, index) => (
          <li
            key={stage}
            aria-current={index === reached ? "step" : undefined}
            className="relative flex flex-col items-center gap-1.5 text-muted text-xs aria-[current]:font-medium aria-[current]:text-fg"
          >
            {index > 0 && (
              <span
                className={cn(
                  "absolute top-2 right-[calc(50%+0.875rem)] h-0.5 w-[calc(100%-1.75rem)] rounded",
                  index <= reached ? "bg-green" : "bg-line",
                )}
              />
            )}
            <span
              className={cn("flex size-4.5 items-center justify-center rounded-full border-2", DOTS[stateOf(index)])}
            >
              {stateOf(index) === "passed" && <Check className="size-3 stroke-3" />}
            </span>
            {t(`overview.stage.${stage}`)}
            <span className="sr-only">{t(`overview.state.${stateOf(index)}`)}</span>
          </li>
        ))}
      </ol>
      <div className="flex min-h-11 items-center gap-3 border-t px-4 py-2">
        <p className="min-w-0 flex-1">
          {t(`overview.next.${isValidating ? "validating" : badgeHint}`)}{" "}
          {done < total && <span className="text-muted">{t("progress", { done, total })}</span>}
        </p>
        {tab && (
          <Button size="sm" onClick={() => show({ tab })}>
            {t(`panel.${tab}`)}
            <ArrowRight className="size-3.5" />
          </Button>
        )}
      </div>
    </div>
  );
}
