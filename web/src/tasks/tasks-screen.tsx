import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { Columns3, List, ListTodo, Plus, Workflow } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useAll, useRead } from "../api/hooks.ts";
import { SelectButton, Selecting } from "../queue/selecting.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { recordOptions, Select } from "../ui/fields.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { PageHeader } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, ErrorState, Loading } from "../ui/states.tsx";
import { Board } from "./board/board.tsx";
import { TaskList } from "./list.tsx";
import { ImportButton, MoreMenu } from "./more-menu.tsx";
import { TaskGraph } from "./task-graph.tsx";
import { TaskLinks } from "./task-link.tsx";
import type { Scope } from "./types.ts";

const TaskPanel = lazy(async () => ({ default: (await import("./task-panel.tsx")).TaskPanel }));

const VIEWS = [
  { value: "board", icon: Columns3 },
  { value: "list", icon: List },
  { value: "graph", icon: Workflow },
] as const;

export function TasksScreen(): ReactNode {
  const { t } = useTranslation("tasks");
  const projectUuid = useProjectUuid();
  const { taskUuid } = useParams({ strict: false });
  const search = useSearch({ from: "/app/projects/$projectUuid/tasks" });
  const { view = "board", proposal, select } = search;
  const navigate = useNavigate();
  const scope: Scope = { projectUuid, proposalUuids: proposal ? [proposal] : undefined };
  const { data, error, refetch } = useRead("getTaskTotals", scope);

  function show(uuid: string | undefined, change: typeof search = {}): void {
    const next = { search: { ...search, ...change } };
    if (uuid)
      navigate({ to: "/projects/$projectUuid/tasks/$taskUuid", params: { projectUuid, taskUuid: uuid }, ...next });
    else navigate({ to: "/projects/$projectUuid/tasks", params: { projectUuid }, ...next });
  }

  // Loaded ahead, since what is typed between the key and the dialog would act as shortcuts. `create` reports a failure.
  useEffect(() => void import("./task-form.tsx").catch(() => {}), []);

  /** A new task has no proposal, so a filter would hide it. */
  async function create(): Promise<void> {
    const { newTask } = await import("./task-form.tsx");
    newTask(projectUuid, (uuid) => show(uuid, { proposal: undefined }));
  }

  const isSelecting = select === true && view !== "graph";

  function toggleSelecting(): void {
    show(taskUuid, { select: !isSelecting || undefined, ...(view === "graph" && { view: "list" }) });
  }

  function content(): ReactNode {
    if (error && !data) return <ErrorState error={error} onRetry={refetch} />;
    if (data?.totals.length === 0) {
      return proposal ? (
        <Empty icon={ListTodo} title={t("empty.filteredTitle")} hint={t("empty.filteredHint")}>
          <Button onClick={() => show(taskUuid, { proposal: undefined })}>{t("filter.clear")}</Button>
        </Empty>
      ) : (
        <Empty icon={ListTodo} title={t("empty.title")} hint={t("empty.hint")}>
          <Button icon={Plus} onClick={create}>
            {t("empty.action")}
          </Button>
          <ImportButton />
        </Empty>
      );
    }
    if (view === "graph") {
      if (!data) return <Loading />;
      const total = data.totals.reduce((sum, { count }) => sum + count, 0);
      return <TaskGraph key={proposal} scope={scope} total={total} selectedUuid={taskUuid} onOpen={show} />;
    }
    return (
      <Selecting key={`${projectUuid}/${proposal}`} scope={scope} isOn={isSelecting} onLeave={toggleSelecting}>
        {view === "list" ? <TaskList scope={scope} /> : <Board scope={scope} totals={data?.totals} onOpen={show} />}
      </Selecting>
    );
  }

  return (
    <>
      <PageHeader title={t("title")}>
        <ProposalFilter value={proposal} onChange={(uuid) => show(taskUuid, { proposal: uuid })} />
        <Segmented
          label={t("views.label")}
          value={view}
          onChange={(next) => show(taskUuid, { view: next === "board" ? undefined : next })}
          options={VIEWS.map((option) => ({ ...option, label: t(`views.${option.value}`) }))}
        />
        {data?.totals.length !== 0 && <SelectButton isOn={isSelecting} onToggle={toggleSelecting} />}
        <KeyedButton variant="primary" icon={Plus} keys="c" onPress={create} className="max-sm:w-8 max-sm:px-0">
          <span className="max-sm:sr-only">{t("form.new")}</span>
        </KeyedButton>
        <MoreMenu />
      </PageHeader>
      <TaskLinks>{content()}</TaskLinks>
      <Suspense>
        {taskUuid && <TaskPanel taskUuid={taskUuid} onClose={() => show(undefined)} onOpenTask={show} />}
      </Suspense>
    </>
  );
}

function ProposalFilter({ value, onChange }: { value?: string; onChange(uuid: string | undefined): void }): ReactNode {
  const { t } = useTranslation("tasks");
  const proposals = useAll("listProposals", { projectUuid: useProjectUuid() }).data ?? [];
  if (proposals.length === 0 && !value) return null;
  return (
    <Select
      aria-label={t("filter.label")}
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value || undefined)}
      className="w-full sm:w-52"
    >
      <option value="">{t("filter.all")}</option>
      {value && !proposals.some(({ uuid }) => uuid === value) && <option value={value}>{t("filter.label")}</option>}
      {recordOptions(proposals)}
    </Select>
  );
}
