import { Ban, CircleCheck, FileText, Lightbulb, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { EntityLink } from "../shared/links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { Verdicts } from "../shared/verdicts.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import { Warnings } from "./checks.tsx";
import { DocumentDrafts } from "./document-drafts.tsx";
import { allows, type Proposal } from "./proposal.ts";
import { TaskDrafts } from "./task-drafts.tsx";
import { useWords } from "./words.ts";

/** All that a person reads of a proposal, on its page, in the Inbox and in its idea's panel. */
export function ProposalContent({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  return (
    <div className="flex min-w-0 flex-col gap-6">
      <div className="flex flex-col gap-3">
        <Origin proposal={proposal} />
        {proposal.description && <Markdown className="text-base">{proposal.description}</Markdown>}
        <Review proposal={proposal} />
        {allows(proposal, "approve") && <Warnings proposal={proposal} />}
      </div>
      {proposal.verdicts.length > 0 && (
        <Section title={t("verdicts")}>
          <Verdicts verdicts={proposal.verdicts} />
        </Section>
      )}
      <DocumentDrafts proposal={proposal} />
      <TaskDrafts proposal={proposal} />
    </div>
  );
}

function Origin({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const { createdBy, inputs, inputType, project, submission, taskDrafts = [] } = proposal;
  const Icon = inputType === "idea" ? Lightbulb : FileText;
  const hours = taskDrafts.reduce((sum, { storyPoints = 0 }) => sum + storyPoints, 0);
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1.5 text-muted">
      <ActorName actor={createdBy} className="text-fg" />
      {inputs.map(({ uuid, title }) => (
        <EntityLink
          key={uuid}
          type={inputType}
          uuid={uuid}
          projectUuid={project.uuid}
          className="flex min-w-0 items-center gap-1.5 hover:text-fg hover:underline"
        >
          <Icon role="img" aria-label={t("source")} className="size-3.5" />
          <span className="truncate">{title}</span>
        </EntityLink>
      ))}
      {taskDrafts.length > 0 && (
        <span>
          {t("shared:count.tasks", { count: taskDrafts.length })}
          {hours ? ` · ${t("shared:hours", { hours })}` : ""}
        </span>
      )}
      {submission > 1 && <Badge>{t("submission", { number: submission })}</Badge>}
    </div>
  );
}

const REVIEW_LOOKS = {
  approved: { tone: "green", icon: CircleCheck },
  closed: { tone: "gray", icon: Ban },
  returned: { tone: "blue", icon: Undo2 },
} as const;

/** The last decision. On a proposal that is open again, it is what the author was asked to change. */
export function Review({ proposal: { review, status } }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  if (!review) return null;
  const outcome = status === "approved" || status === "closed" ? status : "returned";
  return (
    <Notice {...REVIEW_LOOKS[outcome]}>
      <p className="flex justify-between gap-3">
        <span className="min-w-0 font-medium">{t(`review.${outcome}`, { name: review.reviewedBy.name })}</span>
        {review.reviewedAt && <Time value={review.reviewedAt} className="text-xs leading-5" />}
      </p>
      {review.reviewNote && <Markdown className="text-fg">{review.reviewNote}</Markdown>}
    </Notice>
  );
}
