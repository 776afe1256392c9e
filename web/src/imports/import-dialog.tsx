import { useNavigate } from "@tanstack/react-router";
import { CircleCheck, LoaderCircle, SquareCheckBig } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { ImportPlan } from "../../../src/backlogs/plan.ts";
import { BACKLOG_KIND_NAMES, BACKLOG_KINDS, type BacklogKind } from "../../../src/contract/backlog.ts";
import { useRead } from "../api/hooks.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, useCloseDialog } from "../ui/dialog.tsx";
import { Field, optionsOf, Select } from "../ui/fields.tsx";
import { Failure, Notice } from "../ui/notice.tsx";
import { Progress } from "../ui/progress.tsx";
import { openDialog } from "../ui/prompts.tsx";
import type { Choice } from "./choice.ts";
import { DropZone, useDrop } from "./drop-zone.tsx";
import { Counts, PlannedTasks, PlanningCounts } from "./preview.tsx";
import { RemarkList } from "./remark-list.tsx";
import { usePlan } from "./use-plan.ts";
import { type Upload, useUpload } from "./use-upload.ts";
import { useWords } from "./words.ts";

export function importBacklog(projectUuid: string): void {
  openDialog(<ImportDialog projectUuid={projectUuid} />);
}

function Footer({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="sticky -bottom-3 -mx-5 -mb-5 flex flex-wrap items-center justify-end gap-2 rounded-b-xl border-t bg-raised px-5 py-3 md:-bottom-[10dvh]">
      {children}
    </div>
  );
}

function ImportDialog({ projectUuid }: { projectUuid: string }): ReactNode {
  const t = useWords();
  const close = useCloseDialog();
  const [chosen, setChosen] = useState<{ choice?: Choice; kind?: BacklogKind; round: number }>({ round: 0 });
  const { choice, kind, round } = chosen;
  const {
    data: plan,
    error,
    isLoading,
  } = usePlan(choice && { projectUuid, files: choice.files, kind }, `${useId()}${round}`);
  // Another import may have finished meanwhile, or this one after all, so a failed plan is never sent again.
  const planAgain = (): void => setChosen((now) => ({ ...now, round: now.round + 1 }));
  const { upload, start, stop, forgetError } = useUpload(projectUuid, planAgain);
  const isBuiltAtOnce = useRead("getProject", { projectUuid }).data?.policy.autoBuild === true;

  function choose(change: { choice?: Choice; kind?: BacklogKind }): void {
    forgetError();
    setChosen((now) => ({ choice: now.choice, ...change, round: now.round + 1 }));
  }

  const isOver = useDrop(upload.stage === "idle" ? (next) => choose({ choice: next }) : undefined);

  if (upload.stage === "finished") {
    return (
      <Dialog wide title={t("title")}>
        <Summary projectUuid={projectUuid} upload={upload} isBuiltAtOnce={isBuiltAtOnce} />
      </Dialog>
    );
  }
  const isRunning = upload.stage === "running";
  return (
    <Dialog wide title={t("title")} description={!choice && t("intro")}>
      <div className="flex flex-col gap-4">
        <div inert={isRunning} className="flex flex-col gap-4">
          <DropZone name={choice?.name} isOver={isOver} onChoose={(next) => choose({ choice: next })} />
          {choice ? <KindField kind={kind} plan={plan} onChange={(next) => choose({ kind: next })} /> : <Sources />}
        </div>
        {isLoading && (
          <p role="status" data-loading className="flex items-center justify-center gap-2 py-8 text-muted">
            <LoaderCircle className="animate-spin" />
            {t("preview.reading")}
          </p>
        )}
        <Failure error={error} className="[overflow-wrap:anywhere]" />
        {plan && <Preview plan={plan} isBuiltAtOnce={isBuiltAtOnce} />}
        <Footer>
          {upload.stage === "idle" && !error && <Failure error={upload.error ?? null} className="w-full" />}
          {isRunning && (
            <Progress value={upload.done} max={upload.total} label={t("importing")} className="mr-2 min-w-12 flex-1" />
          )}
          <Button pending={isRunning && upload.isStopping} onClick={isRunning ? stop : close}>
            {t("ui:cancel")}
          </Button>
          {error && <Button onClick={planAgain}>{t("ui:retry")}</Button>}
          {plan && plan.summary.fresh > 0 && (
            <Button variant="primary" pending={isRunning} onClick={() => start(plan)}>
              {t(plan.summary.fresh > plan.tasks.length ? "actionOnItems" : "action", { count: plan.summary.fresh })}
            </Button>
          )}
        </Footer>
      </div>
    </Dialog>
  );
}

function Sources(): ReactNode {
  const t = useWords();
  const sources = [
    ...(["jira", "linear", "github"] as const).map((kind) => [BACKLOG_KIND_NAMES[kind], t(`sources.${kind}`)]),
    [t("sources.repository"), t("sources.repositoryHow")],
    [t("sources.other"), t("sources.otherHow")],
  ];
  return (
    <dl className="grid gap-x-4 sm:grid-cols-[auto_1fr] sm:gap-y-1.5">
      {sources.map(([name, how]) => (
        <div key={name} className="contents">
          <dt className="font-medium">{name}</dt>
          <dd className="text-muted max-sm:mb-2">{how}</dd>
        </div>
      ))}
    </dl>
  );
}

interface KindFieldProps {
  kind: BacklogKind | undefined;
  plan: ImportPlan | undefined;
  onChange(kind: BacklogKind | undefined): void;
}

function KindField({ kind, plan, onChange }: KindFieldProps): ReactNode {
  const t = useWords();
  return (
    <Field label={t("kind.label")} className="flex-row items-center gap-3">
      <Select
        value={kind ?? ""}
        onChange={({ target }) => onChange(BACKLOG_KINDS.find((one) => one === target.value))}
        className="flex-1 sm:max-w-60"
      >
        <option value="">
          {plan && !kind ? t("kind.recognised", { kind: BACKLOG_KIND_NAMES[plan.kind] }) : t("kind.automatic")}
        </option>
        {optionsOf(BACKLOG_KINDS, (one) => BACKLOG_KIND_NAMES[one])}
      </Select>
    </Field>
  );
}

function Preview({ plan, isBuiltAtOnce }: { plan: ImportPlan; isBuiltAtOnce: boolean }): ReactNode {
  const t = useWords();
  const { tasks, remarks, summary } = plan;
  return (
    <>
      <Counts plan={plan} />
      <PlanningCounts plan={plan} tense="preview" />
      {summary.fresh === 0 && (
        <Notice role="status">{t(summary.alreadyImported > 0 ? "preview.nothingNew" : "preview.nothing")}</Notice>
      )}
      {isBuiltAtOnce && summary.open > 0 && <Notice tone="amber">{t("preview.autoBuild")}</Notice>}
      <RemarkList remarks={remarks} />
      {tasks.length > 0 && <PlannedTasks tasks={tasks} />}
      {summary.withoutCriteria > 0 && (
        <p className="text-muted text-xs">{t("preview.withoutCriteria", { count: summary.withoutCriteria })}</p>
      )}
    </>
  );
}

interface SummaryProps {
  projectUuid: string;
  upload: Extract<Upload, { stage: "finished" }>;
  isBuiltAtOnce: boolean;
}

function Summary({ projectUuid, upload: { plan, result }, isBuiltAtOnce }: SummaryProps): ReactNode {
  const t = useWords();
  const close = useCloseDialog();
  const navigate = useNavigate();
  const { taskCount, firstKey, lastKey } = result;
  const hasWork = plan.summary.open > 0;
  const canSelect = hasWork && !isBuiltAtOnce;

  function select(): void {
    close();
    navigate({ to: "/projects/$projectUuid/tasks", params: { projectUuid }, search: { view: "list", select: true } });
  }

  return (
    <div className="flex flex-col gap-4">
      <Notice tone="green" icon={CircleCheck} role="status">
        <p className="font-medium">{t("done.title", { count: taskCount })}</p>
        <PlanningCounts plan={plan} tense="done" />
        {firstKey && (
          <p>
            {t("done.keys", {
              count: taskCount + plan.summary.ideas,
              keys: firstKey === lastKey ? firstKey : `${firstKey} – ${lastKey}`,
            })}
          </p>
        )}
      </Notice>
      <Counts plan={plan} />
      {hasWork && <p>{t(isBuiltAtOnce ? "done.autoBuild" : "done.next")}</p>}
      <RemarkList remarks={plan.remarks} />
      <Footer>
        <Button autoFocus={!canSelect} onClick={close}>
          {t("done.close")}
        </Button>
        {canSelect && (
          <Button autoFocus variant="primary" icon={SquareCheckBig} onClick={select}>
            {t("done.select")}
          </Button>
        )}
      </Footer>
    </div>
  );
}
