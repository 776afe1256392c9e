import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useAll, useRead } from "../api/hooks.ts";
import { AssignMenu } from "../shared/assign-menu.tsx";
import { PriorityBadge, TaskStatusBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Time } from "../ui/time.tsx";
import { LeaseEnd } from "./attempts.tsx";
import { SelfVerifiedBadge } from "./flags.tsx";
import type { Task } from "./types.ts";

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted leading-7">{name}</dt>
      <dd className="flex min-h-7 min-w-0 flex-wrap items-center gap-x-2">{children}</dd>
    </>
  );
}

export function Facts({ task, projectUuid }: { task: Task; projectUuid: string }): ReactNode {
  const { t } = useTranslation(["tasks", "shared"]);
  const { uuid, proposalUuid, storyPoints } = task;
  const sessions = useRead("listTaskSessions", { taskUuid: uuid }).data?.sessions ?? [];
  const proposals = useAll("listProposals", proposalUuid ? { projectUuid } : null).data;
  return (
    <dl className="grid grid-cols-[6.5rem_1fr] gap-x-2">
      <Fact name={t("fields.status")}>
        <TaskStatusBadge status={task.status} />
        {task.selfVerified && <SelfVerifiedBadge />}
      </Fact>
      <Fact name={t("fields.assignee")}>
        <span className="-ml-2 flex min-w-0">
          <AssignMenu
            type="task"
            uuid={uuid}
            assignee={task.assignee}
            disabledReason={!task.actions?.includes("assign") && t("panel.finished")}
          />
        </span>
        {task.attempt && <LeaseEnd at={task.attempt.leaseEndsAt} />}
      </Fact>
      {sessions.length > 0 && (
        <Fact name={t("fields.workers")}>
          <ul className="min-w-0">
            {sessions.map((session) => (
              <li key={session.uuid} className="flex min-h-7 flex-wrap items-center gap-x-2">
                {session.agent && <ActorName actor={session.agent} />}
                <span className="min-w-0 text-muted">/ {session.name}</span>
                <Time value={session.lastActiveAt} className="text-muted text-xs" />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      <Fact name={t("fields.priority")}>
        <PriorityBadge priority={task.priority} />
      </Fact>
      {storyPoints !== null && <Fact name={t("fields.hours")}>{t("shared:hours", { hours: storyPoints })}</Fact>}
      {proposalUuid && (
        <Fact name={t("fields.proposal")}>
          <EntityLink type="proposal" uuid={proposalUuid} projectUuid={projectUuid} className="link truncate">
            {proposals?.find((proposal) => proposal.uuid === proposalUuid)?.title ?? t("shared:entity.proposal")}
          </EntityLink>
        </Fact>
      )}
      <Fact name={t("fields.created")}>
        {task.createdBy && <ActorName actor={task.createdBy} />}
        <Time value={task.createdAt} className="text-muted text-xs" />
      </Fact>
    </dl>
  );
}
