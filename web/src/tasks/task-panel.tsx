import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { CircleSlash, Pencil, Play, RotateCcw, Send, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ActivityFeed } from "../activity/activity-list.tsx";
import { hasCode } from "../api/client.ts";
import { showError, useRead } from "../api/hooks.ts";
import { ChecksSection } from "../delivery/checks.tsx";
import { HeldNotice, ProgressNotice, RoundFindings } from "../delivery/notices.tsx";
import { QuestionBox } from "../question/question-box.tsx";
import { QueueButton } from "../queue/queued.tsx";
import { roundOf } from "../review/pending.ts";
import { UnsentComments } from "../review/unsent.tsx";
import { TaskStatusIcon } from "../shared/badges.tsx";
import { useLinkedComment } from "../shared/comment-address.ts";
import { Comments } from "../shared/comments.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { CopyableKey } from "../shared/record-key.tsx";
import { References } from "../shared/references.tsx";
import { Verdicts } from "../shared/verdicts.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Section } from "../ui/page.tsx";
import { SidePanel } from "../ui/side-panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { AttemptsSection } from "./attempts.tsx";
import { CriteriaSection } from "./criteria.tsx";
import { DecisionButtons } from "./decision-buttons.tsx";
import { DependenciesSection } from "./dependencies.tsx";
import { Facts } from "./facts.tsx";
import { NeedsHumanNotice } from "./flags.tsx";
import { closeTask, deleteTask, reopen, setStatus } from "./moves.tsx";
import { RoundsSection, Submission } from "./rounds.tsx";
import { NewRoundNotice, useSeenRound } from "./seen-round.tsx";
import { editTask } from "./task-form.tsx";
import type { Task } from "./types.ts";
import { Warnings } from "./warnings.tsx";

type Tab = "overview" | "history" | "comments" | "activity";

interface TaskPanelProps {
  taskUuid: string;
  onClose(): void;
  /** Opens a dependency. By default that leads to the project's tasks. */
  onOpenTask?(taskUuid: string): void;
}

export function TaskPanel({ taskUuid, onClose, onOpenTask }: TaskPanelProps): ReactNode {
  const { t } = useTranslation("tasks");
  const query = useRead("getTask", { taskUuid });
  const task = hasCode(query.error, "NOT_FOUND") ? undefined : query.data;
  const hasNextStep = task && task.actions?.length !== 0;
  return (
    <SidePanel
      title={task?.title ?? t("task")}
      leading={task && <TaskStatusIcon status={task.status} />}
      label={task && <CopyableKey value={task.key} />}
      actions={task && <TaskActions task={task} onDeleted={onClose} />}
      footer={hasNextStep && <NextStep key={taskUuid} task={task} />}
      presenceUuid={taskUuid}
      onClose={onClose}
    >
      <Loaded query={query}>{(data) => <Details key={taskUuid} task={data} onOpenTask={onOpenTask} />}</Loaded>
    </SidePanel>
  );
}

function TaskActions({ task, onDeleted }: { task: Task; onDeleted(): void }): ReactNode {
  const { t } = useTranslation(["tasks", "ui"]);
  return (
    <>
      <IconButton icon={Pencil} label={t("form.edit")} onClick={() => editTask(task)} />
      <Menu>
        {task.actions?.includes("close") && (
          <MenuItem icon={CircleSlash} onSelect={() => closeTask(task)}>
            {t("moves.close")}
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger onSelect={() => deleteTask(task, onDeleted)}>
          {t("ui:delete")}
        </MenuItem>
      </Menu>
    </>
  );
}

function NextStep({ task }: { task: Task }): ReactNode {
  const { t } = useTranslation("tasks");
  const seen = useSeenRound(task);
  const move = useMutation({
    mutationFn: (status: "in_progress" | "to_verify") => setStatus(task, status),
    onError: showError,
  });
  const step = (["verify", "submit", "start", "reopen"] as const).find((action) => task.actions?.includes(action));
  // A task that has a branch is submitted by its worker, with the commit.
  const variant = task.needsHuman || task.branch || task.queuedBy ? "secondary" : "primary";
  return (
    <>
      <NewRoundNotice {...seen} />
      <QueueButton task={task} />
      {(step === "start" || step === "submit") && (
        <Button
          variant={variant}
          icon={step === "start" ? Play : Send}
          pending={move.isPending}
          onClick={() => move.mutate(step === "start" ? "in_progress" : "to_verify")}
        >
          {t(`moves.${step}`)}
        </Button>
      )}
      {step === "reopen" && (
        <Button icon={RotateCcw} onClick={() => reopen(task)}>
          {t("moves.reopen")}
        </Button>
      )}
      <DecisionButtons task={task} disabledReason={Boolean(seen.unseen) && t("review.unread")} />
    </>
  );
}

function Details({ task, onOpenTask }: { task: Task } & Pick<TaskPanelProps, "onOpenTask">): ReactNode {
  const { t } = useTranslation("tasks");
  const navigate = useNavigate();
  const [chosenTab, chooseTab] = useState<Tab>("overview");
  const linkedComment = useLinkedComment();
  const tab = linkedComment ? "comments" : chosenTab;
  const history = useRead("getTaskHistory", { taskUuid: task.uuid });
  const projectUuid = String(task.project?.uuid);
  const latest = history.data?.rounds.at(-1);
  const submitted = history.data?.rounds.findLast(({ outcome }) => outcome === null || outcome === "verified");

  function showTab(next: Tab): void {
    chooseTab(next);
    if (linkedComment) navigate({ to: ".", search: true, hash: "", replace: true });
  }

  function open(taskUuid: string): void {
    if (onOpenTask) onOpenTask(taskUuid);
    else navigate({ to: "/projects/$projectUuid/tasks/$taskUuid", params: { projectUuid, taskUuid } });
  }

  return (
    <div className="flex flex-col gap-3">
      <QuestionBox taskUuid={task.uuid} />
      <HeldNotice taskUuid={task.uuid} />
      {task.needsHuman && <NeedsHumanNotice reason={task.needsHuman} />}
      {latest?.outcome === null && <ProgressNotice task={task} round={latest} />}
      {history.data && !(latest?.outcome === null && latest.hasDiff) && (
        <UnsentComments reviewed={roundOf(task.uuid, task.round)} />
      )}
      <Facts task={task} projectUuid={projectUuid} />
      <Tabs
        label={t("panel.tabs")}
        value={tab}
        onChange={showTab}
        options={[
          { value: "overview", label: t("panel.overview") },
          { value: "history", label: t("panel.history") },
          { value: "comments", label: t("panel.comments"), count: task.commentCount },
          { value: "activity", label: t("panel.activity") },
        ]}
      >
        {tab === "overview" && (
          <div className="flex flex-col gap-5">
            {history.data && <Warnings task={task} history={history.data} />}
            {submitted && <RoundFindings round={submitted} />}
            {task.description && <FoldedMarkdown height={320}>{task.description}</FoldedMarkdown>}
            {submitted && <ChecksSection checks={submitted.checks} />}
            {latest?.outcome === "reopened" && (latest.build || latest.checks) && (
              <RoundsSection title={t("panel.lastRound")} taskUuid={task.uuid} rounds={[latest]} />
            )}
            {submitted && (
              <Section title={t("panel.submitted", { number: submitted.number })}>
                <div className="flex flex-col gap-3">
                  <Submission taskUuid={task.uuid} round={submitted} />
                  <Verdicts verdicts={submitted.verdicts} />
                </div>
              </Section>
            )}
            <CriteriaSection task={task} />
            <DependenciesSection task={task} direction="dependsOn" onOpen={open} />
            <DependenciesSection task={task} direction="dependedBy" onOpen={open} />
            <References targetType="task" targetUuid={task.uuid} references={task.references} />
          </div>
        )}
        {tab === "history" && (
          <Loaded query={history}>
            {({ attempts, rounds }) => (
              <div className="flex flex-col gap-5">
                <RoundsSection title={t("history.rounds")} taskUuid={task.uuid} rounds={rounds} />
                <AttemptsSection task={task} attempts={attempts} />
              </div>
            )}
          </Loaded>
        )}
        {tab === "comments" && <Comments targetType="task" targetUuid={task.uuid} />}
        {tab === "activity" && <ActivityFeed projectUuid={projectUuid} targetUuid={task.uuid} />}
      </Tabs>
    </div>
  );
}
