import { List, SquareKanban, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { groupBy, uuidsOf } from "../../../src/contract/collections.ts";
import { useRead } from "../api/hooks.ts";
import { StepBadge } from "../delivery/badges.tsx";
import { GraphBox } from "../proposals/graph-box.tsx";
import { TaskStatusBadge } from "../shared/badges.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { withClosed } from "../shared/with-closed.ts";
import { SelfVerifiedBadge } from "../tasks/flags.tsx";
import { Progress } from "../ui/progress.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { useAddress } from "./address.ts";
import { BesideRow } from "./beside-row.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

type View = "list" | "dag";

export function TasksTab({ idea }: { idea: Idea }): ReactNode {
  const t = useWords();
  const [view, setView] = usePreference<View>("ideaTasks", "list");
  const { taskCount: total, finishedTaskCount: done, closedTaskCount: closed } = idea;
  const approved = idea.proposals.filter(({ status }) => status === "approved");
  if (total === 0) return <Empty icon={SquareKanban} title={t("tasks.empty")} hint={t("tasks.emptyHint")} />;

  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-3">
        <Progress value={done} closed={closed} max={total} label={t("panel.tasks")} className="w-20 max-sm:hidden" />
        <span className="flex-1 text-muted">{withClosed(t("progress", { done, total }), closed)}</span>
        <Segmented
          label={t("tasks.view")}
          value={view}
          onChange={setView}
          options={[
            { value: "list", label: t("tasks.list"), icon: List },
            { value: "dag", label: t("tasks.dag"), icon: Workflow },
          ]}
        />
      </div>
      {[...groupBy(approved, ({ projectUuid }) => projectUuid)].map(([projectUuid, proposals]) => (
        <Tasks key={projectUuid} view={view} projectUuid={projectUuid} proposalUuids={uuidsOf(proposals)} />
      ))}
    </div>
  );
}

/** A proposal with two source ideas moves with either, so an idea's tasks may lie in another project. */
function Tasks({ view, ...scope }: { view: View; projectUuid: string; proposalUuids: string[] }): ReactNode {
  const { task, openBeside } = useAddress();
  return (
    <Loaded query={useRead("getTaskGraph", scope)}>
      {({ tasks }) =>
        view === "dag" ? (
          <GraphBox nodes={tasks} selectedUuid={task} onOpen={(uuid) => openBeside({ task: uuid })} />
        ) : (
          <ul className="card divide-y">
            {tasks.map(({ uuid, key, title, status, step, selfVerified }) => (
              <BesideRow key={uuid} type="task" uuid={uuid}>
                <span className="min-w-0 flex-1">
                  <KeyedTitle recordKey={key} title={title} />
                </span>
                {selfVerified && <SelfVerifiedBadge />}
                {step ? <StepBadge step={step} /> : <TaskStatusBadge status={status} />}
              </BesideRow>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
