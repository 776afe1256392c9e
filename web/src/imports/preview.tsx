import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { ImportPlan } from "../../../src/backlogs/plan.ts";
import { PriorityBadge, TaskStatusIcon } from "../shared/badges.tsx";
import { Input } from "../ui/fields.tsx";
import { Scroller, Section } from "../ui/page.tsx";
import { useWords } from "./words.ts";

const ROW_HEIGHT = 32;

export function Counts({ plan: { summary, dependencies } }: { plan: ImportPlan }): ReactNode {
  const t = useWords();
  const { open, done, closed, alreadyImported, comments } = summary;
  const counts = { open, done, closed, alreadyImported, dependencies: dependencies.length, comments };
  return (
    <dl className="grid grid-cols-3 gap-x-3 gap-y-2 rounded-lg bg-subtle px-3 py-2 sm:flex sm:justify-between">
      {(Object.keys(counts) as (keyof typeof counts)[]).map((name) => (
        <div key={name} className="flex flex-col-reverse justify-end">
          <dt className="text-muted text-xs">{t(`counts.${name}`)}</dt>
          <dd className="font-semibold text-base tabular-nums">{t("counts.number", { total: counts[name] })}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The ideas, proposals and documents that Chorus's own export brings. */
export function PlanningCounts({
  plan: { summary },
  tense,
}: {
  plan: ImportPlan;
  tense: "preview" | "done";
}): ReactNode {
  const t = useWords();
  const contents = (["ideas", "proposals", "documents"] as const).flatMap((kind) =>
    summary[kind] > 0 ? t(`shared:count.${kind}`, { count: summary[kind] }) : [],
  );
  return contents.length > 0 && <p>{t(`${tense}.planning`, { contents })}</p>;
}

export function PlannedTasks({ tasks }: Pick<ImportPlan, "tasks">): ReactNode {
  const t = useWords();
  const scroller = useRef<HTMLDivElement>(null);
  const [words, setWords] = useState("");
  const found = useMemo(() => {
    const wanted = words.trim().toLowerCase();
    return tasks.filter(({ source, title }) => `${source.name ?? source.id} ${title}`.toLowerCase().includes(wanted));
  }, [tasks, words]);
  const rows = useVirtualizer({
    count: found.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    useFlushSync: false,
    overscan: 10,
  }).getVirtualItems();

  const filter = (
    <Input
      type="search"
      aria-label={t("preview.find")}
      placeholder={t("preview.find")}
      value={words}
      onChange={({ target }) => setWords(target.value)}
      className="w-44"
    />
  );
  return (
    <Section title={t("preview.tasks")} actions={tasks.length > 7 && filter}>
      <Scroller ref={scroller} className="card max-h-60">
        {found.length === 0 && <p className="px-3 py-1.5 text-muted">{t("preview.noMatch")}</p>}
        <ul className="relative" style={{ height: found.length * ROW_HEIGHT }}>
          {rows.map(({ index, start }) => {
            const task = found[index];
            return (
              task && (
                <li
                  key={index}
                  aria-posinset={index + 1}
                  aria-setsize={found.length}
                  style={{ top: start, height: ROW_HEIGHT }}
                  className="absolute inset-x-0 flex items-center gap-2 px-3"
                >
                  <TaskStatusIcon status={task.status} />
                  <span className="max-w-1/3 shrink-0 truncate text-muted text-xs tabular-nums">
                    {task.source.name ?? task.source.id}
                  </span>
                  <span title={task.title} className="min-w-0 flex-1 truncate">
                    {task.title}
                  </span>
                  {task.priority && task.priority !== "medium" && <PriorityBadge priority={task.priority} />}
                </li>
              )
            );
          })}
        </ul>
      </Scroller>
    </Section>
  );
}
