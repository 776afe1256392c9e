import { Hammer, Hourglass, ListX } from "lucide-react";
import type { ReactNode } from "react";
import type { Actor } from "../../../src/contract/vocabulary.ts";
import { call } from "../api/client.ts";
import { useMe, useRead, write } from "../api/hooks.ts";
import type { Task } from "../tasks/types.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { confirm } from "../ui/prompts.tsx";
import { formatBudgetUse } from "../workspace/budget.tsx";
import { announceStop, askToStart, useStop } from "./actions.tsx";
import { useWords } from "./words.ts";

/** How the page shows tasks that wait for a worker because of Start Development. */

function useQueuedFor(): (person: Actor) => string {
  const t = useWords();
  const me = useMe();
  return ({ uuid, name }) => (uuid === me.uuid ? t("queued.own") : t("queued.others", { name }));
}

export function QueuedBadge({ by }: { by: Actor }): ReactNode {
  const t = useWords();
  return (
    <Badge tone="accent" icon={Hourglass} title={useQueuedFor()(by)}>
      {t("queued.badge")}
    </Badge>
  );
}

/** For the panel of a task that nobody has. */
export function QueueButton({ task: { uuid, project, status, queuedBy } }: { task: Task }): ReactNode {
  const t = useWords();
  const stop = useStop();
  if (status !== "open" || !project) return null;
  const selected = { projectUuid: project.uuid, taskUuids: [uuid] };
  return queuedBy ? (
    <Button icon={ListX} pending={stop.isPending} onClick={() => stop.mutate(selected)}>
      {t("stop.action")}
    </Button>
  ) : (
    <Button icon={Hammer} onClick={() => askToStart(selected)}>
      {t("start.action")}
    </Button>
  );
}

/** A line for each person who has tasks of this project in the queue. */
export function QueueSummary({ projectUuid }: { projectUuid: string }): ReactNode {
  const t = useWords();
  const queuedFor = useQueuedFor();
  const queues = useRead("listTaskQueues", { projectUuid }).data?.queues ?? [];

  async function stopAllOf(person: Actor): Promise<void> {
    const { tasks } = await call("listSelectableTasks", { projectUuid });
    const taskUuids = tasks.flatMap(({ uuid, orderedBy }) => (orderedBy === person.uuid ? uuid : []));
    if (taskUuids.length > 0) await write("stopTaskDevelopment", { projectUuid, taskUuids }, announceStop);
  }

  return queues.map(({ person, tasks: count, budgets }) => (
    <section
      key={person.uuid}
      aria-label={queuedFor(person)}
      className="flex shrink-0 items-center gap-2 border-t bg-canvas px-4 py-1.5 md:px-6"
    >
      <Hourglass className="text-accent" />
      <p className="flex min-w-0 flex-1 flex-wrap gap-x-3">
        <span className="font-medium">{queuedFor(person)}</span>
        <span className="text-muted tabular-nums">{t("queued.count", { count })}</span>
        {budgets.map((budget) => (
          <span key={budget.orderUuid} className="text-muted tabular-nums">
            {t("queued.budget", { use: formatBudgetUse(budget) })}
          </span>
        ))}
      </p>
      <Button
        size="sm"
        icon={ListX}
        onClick={() =>
          confirm({
            title: t("stop.title", { count }),
            description: t("stop.text"),
            action: t("stop.action"),
            onSubmit: () => stopAllOf(person),
          })
        }
      >
        {t("stop.all")}
      </Button>
    </section>
  ));
}
