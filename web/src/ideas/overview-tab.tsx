import { Network, Pencil, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { AssignMenu } from "../shared/assign-menu.tsx";
import { EntityLink } from "../shared/links.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { References } from "../shared/references.tsx";
import { ShippingSection } from "../shipping/section.tsx";
import { SelfVerifiedBadge } from "../tasks/flags.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Time } from "../ui/time.tsx";
import { IdeaUsage } from "../workspace/idea-usage.tsx";
import { DocumentList } from "./document-list.tsx";
import type { Idea } from "./idea.ts";
import { IdeaStatusIcon, StandingBadge } from "./idea-badge.tsx";
import { newChildIdea } from "./new-idea.tsx";
import { ParentDialog } from "./parent-dialog.tsx";
import { Timeline } from "./timeline.tsx";
import { useWaits, WaitingSection } from "./waits.tsx";
import { useWords } from "./words.ts";

export function OverviewTab({ idea }: { idea: Idea }): ReactNode {
  const t = useWords();
  const { uuid, project, parent, children, reports } = idea;
  const waits = useWaits(project.uuid);
  const changeParent = (): void => openDialog(<ParentDialog idea={idea} />);
  return (
    <div className="flex flex-col gap-6">
      <dl className="grid auto-rows-[minmax(1.75rem,auto)] grid-cols-[5.5rem_minmax(0,1fr)] items-center [&>dt]:text-muted">
        <dt>{t("overview.status")}</dt>
        <dd className="flex gap-1.5">
          <StandingBadge hint={idea.badgeHint} waitsFor={waits.kindsOf(idea)} />
          {idea.isContainer && <Badge>{t("container.label")}</Badge>}
          {idea.selfVerified && <SelfVerifiedBadge of="idea" />}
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
        <dt>{t("overview.parent")}</dt>
        <dd className="flex items-center gap-1">
          {parent ? (
            <>
              <EntityLink type="idea" uuid={parent.uuid} projectUuid={project.uuid} className="link min-w-0">
                <KeyedTitle recordKey={parent.key} title={parent.title} />
              </EntityLink>
              <IconButton icon={Pencil} label={t("parent.change")} onClick={changeParent} />
            </>
          ) : (
            <Button
              variant="ghost"
              size="sm"
              icon={Network}
              onClick={changeParent}
              className="-ml-2 font-normal text-sm"
            >
              {t("parent.choose")}
            </Button>
          )}
        </dd>
      </dl>
      {idea.content && (
        <FoldedMarkdown height={320} className="text-base">
          {idea.content}
        </FoldedMarkdown>
      )}
      {!idea.isContainer && <Timeline idea={idea} waitsFor={waits.kindsOf(idea)} />}
      <WaitingSection waits={waits.of(idea)} />
      <ShippingSection
        subject={{ entityType: "idea", entityUuid: uuid, projectUuid: project.uuid, title: idea.title }}
        isBuilding={idea.finishedTaskCount < idea.taskCount}
      />
      <IdeaUsage ideaUuid={uuid} />
      {(children.length > 0 || idea.isContainer) && (
        <Section
          title={t("overview.children")}
          actions={<IconButton icon={Plus} label={t("addChild")} onClick={() => newChildIdea(idea)} />}
        >
          {children.length === 0 && <p className="text-muted">{t("container.empty")}</p>}
          <ul className="card divide-y overflow-hidden empty:hidden">
            {children.map((child) => (
              <li key={child.uuid}>
                <EntityLink
                  type="idea"
                  uuid={child.uuid}
                  projectUuid={project.uuid}
                  className="flex items-center gap-2 px-3 py-2 -outline-offset-2 hover:bg-subtle"
                >
                  <IdeaStatusIcon status={waits.groupOf(child)} />
                  <span className="min-w-0 flex-1">
                    <KeyedTitle recordKey={child.key} title={child.title} />
                  </span>
                  <span className="text-muted text-xs">{t(`status.${waits.groupOf(child)}`)}</span>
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
