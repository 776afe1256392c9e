import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import { useAll, useRead } from "../api/hooks.ts";
import { Branch, NotMergedBadge, StepBadge } from "../delivery/badges.tsx";
import { QueuedBadge } from "../queue/queued.tsx";
import { AssignMenu } from "../shared/assign-menu.tsx";
import { PriorityBadge, TaskStatusBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Time } from "../ui/time.tsx";
import { Spent } from "../workspace/usage.tsx";
import { LeaseEnd } from "./attempts.tsx";
import { ImportedBadge, SelfVerifiedBadge } from "./flags.tsx";
import { Commit } from "./round-parts.tsx";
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
  const { t } = useTranslation(["tasks", "shared", "delivery"]);
  const { uuid, proposalUuid, storyPoints, step, branch, ideaBranch, mergedCommit } = task;
  const isMerged = task.status === "done" && mergedCommit !== null;
  const sessions = useRead("listTaskSessions", { taskUuid: uuid }).data?.sessions ?? [];
  const spent = useRead("getTaskUsage", { taskUuid: uuid }).data;
  const proposals = useAll("listProposals", proposalUuid ? { projectUuid } : null).data;
  return (
    <dl className="grid grid-cols-[6.5rem_1fr] gap-x-2">
      <Fact name={t("fields.status")}>
        <TaskStatusBadge status={task.status} />
        {task.queuedBy && <QueuedBadge by={task.queuedBy} />}
        {step && <StepBadge step={step} />}
        {task.selfVerified && <SelfVerifiedBadge />}
        {task.importedDone && <ImportedBadge />}
        {task.notMerged && <NotMergedBadge />}
      </Fact>
      {branch && (
        <Fact name={t("delivery:branch")}>
          <span className="flex min-w-0 items-center gap-1">
            <Branch name={branch} />
            <CopyButton text={branch} label={t("delivery:copyBranch")} />
          </span>
        </Fact>
      )}
      {ideaBranch && (isMerged || !RESOLVED.includes(task.status)) && (
        <Fact name={t(isMerged ? "delivery:mergedInto" : "delivery:mergesInto")}>
          <Branch name={ideaBranch} />
          {isMerged && <Commit commit={mergedCommit} />}
        </Fact>
      )}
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
      {spent && spent.turns > 0 && (
        <Fact name={t("fields.cost")}>
          <Spent {...spent} className="text-fg text-sm" />
        </Fact>
      )}
      {proposalUuid && (
        <Fact name={t("fields.proposal")}>
          <EntityLink type="proposal" uuid={proposalUuid} projectUuid={projectUuid} className="link truncate">
            {proposals?.find((proposal) => proposal.uuid === proposalUuid)?.title ?? t("shared:entity.proposal")}
          </EntityLink>
        </Fact>
      )}
      {task.importedFrom && (
        <Fact name={t("fields.importedFrom")}>
          <span className="truncate">{task.importedFrom}</span>
        </Fact>
      )}
      <Fact name={t("fields.created")}>
        {task.createdBy && <ActorName actor={task.createdBy} />}
        <Time value={task.createdAt} className="text-muted text-xs" />
      </Fact>
    </dl>
  );
}
