import { useNavigate } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense } from "react";
import { ActivityFeed } from "../activity/activity-list.tsx";
import { hasCode } from "../api/client.ts";
import { useRead } from "../api/hooks.ts";
import { Comments } from "../shared/comments.tsx";
import { CopyableKey } from "../shared/record-key.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Section } from "../ui/page.tsx";
import { SidePanel } from "../ui/side-panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { IDEA_TABS, type IdeaTab, useAddress } from "./address.ts";
import { DocumentPanel } from "./document-panel.tsx";
import { Elaboration } from "./elaboration.tsx";
import type { Idea } from "./idea.ts";
import { IdeaMenu } from "./idea-actions.tsx";
import { IdeaStatusIcon } from "./idea-badge.tsx";
import { Nudges } from "./nudges.tsx";
import { OverviewTab } from "./overview-tab.tsx";
import { ProposalTab } from "./proposal-tab.tsx";
import { TasksTab } from "./tasks-tab.tsx";
import { useWaits } from "./waits.tsx";
import { useWords } from "./words.ts";

const TaskPanel = lazy(async () => ({ default: (await import("../tasks/task-panel.tsx")).TaskPanel }));

export function IdeaPanel({ ideaUuid }: { ideaUuid: string }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const projectUuid = useProjectUuid();
  const { view, task, document, openBeside } = useAddress();
  const query = useRead("getIdea", { ideaUuid });
  const idea = hasCode(query.error, "NOT_FOUND") ? undefined : query.data;
  const waits = useWaits(projectUuid);
  const close = (): Promise<void> =>
    navigate({ to: "/projects/$projectUuid/dashboard", params: { projectUuid }, search: { view } });

  return (
    <>
      <SidePanel
        title={idea?.title ?? t("shared:entity.idea")}
        leading={idea && <IdeaStatusIcon status={waits.groupOf(idea)} />}
        label={idea && <CopyableKey value={idea.key} />}
        actions={idea && <IdeaMenu idea={idea} onDeleted={close} />}
        footer={idea && <Nudges idea={idea} />}
        presenceUuid={ideaUuid}
        shifted={Boolean(task ?? document)}
        onClose={close}
      >
        <Loaded query={query}>{(loaded) => <Parts idea={loaded} />}</Loaded>
      </SidePanel>
      <Suspense>
        {task && (
          <TaskPanel taskUuid={task} onOpenTask={(uuid) => openBeside({ task: uuid })} onClose={() => openBeside({})} />
        )}
      </Suspense>
      {document && !task && <DocumentPanel documentUuid={document} onClose={() => openBeside({})} />}
    </>
  );
}

function Parts({ idea }: { idea: Idea }): ReactNode {
  const t = useWords();
  const { tab = "overview", task, document, show } = useAddress();
  const hasKeys = !task && !document;
  const counts: Partial<Record<IdeaTab, number>> = { tasks: idea.taskCount, activity: idea.commentCount };
  const parts: Record<IdeaTab, ReactNode> = {
    overview: <OverviewTab idea={idea} />,
    elaboration: <Elaboration idea={idea} hasKeys={hasKeys} />,
    proposal: <ProposalTab idea={idea} hasKeys={hasKeys} />,
    tasks: <TasksTab idea={idea} />,
    activity: (
      <div className="flex flex-col gap-6">
        <Section title={t("shared:comments.title")}>
          <Comments targetType="idea" targetUuid={idea.uuid} />
        </Section>
        <Section title={t("panel.activity")}>
          <ActivityFeed projectUuid={idea.project.uuid} targetUuid={idea.uuid} />
        </Section>
      </div>
    ),
  };
  return (
    <Tabs
      label={t("panel.label")}
      value={tab}
      onChange={(next) => show({ tab: next })}
      options={IDEA_TABS.map((value) => ({ value, label: t(`panel.${value}`), count: counts[value] }))}
      className="-mt-3 max-sm:*:first:gap-x-2.5 md:-mt-4"
    >
      {parts[tab]}
    </Tabs>
  );
}
