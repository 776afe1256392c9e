import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { MergedTopic, MorningReport } from "../../../src/contract/morning.ts";
import { EntityLink } from "../shared/links.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Badge } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { keyOfTopic, TopicLink, TopList } from "./parts.tsx";
import { useWords } from "./words.ts";

function Topic({ topic, startsOpen }: { topic: MergedTopic; startsOpen: boolean }): ReactNode {
  const t = useWords();
  const [isOpen, setOpen] = useState(startsOpen);
  const { tasks, tasksLeft } = topic;
  return (
    <li>
      <div className="flex h-[43px] items-center gap-2 pl-3">
        <TopicLink topic={topic} className="font-medium" />
        {tasksLeft > 0 && <Badge>{t("merged.left", { count: tasksLeft })}</Badge>}
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex h-full flex-1 items-center justify-end gap-1 whitespace-nowrap pr-3 text-muted tabular-nums -outline-offset-2 hover:text-fg"
        >
          {t("merged.tasks", { count: tasks.total })}
          <ChevronRight className={cn(isOpen && "rotate-90")} />
        </button>
      </div>
      {isOpen && (
        <TopList top={tasks} className="pb-1.5">
          {({ uuid, key, title, projectUuid, commit }) => (
            <li key={uuid} className="flex items-baseline gap-2.5 px-3 py-0.5">
              <code className="shrink-0 text-muted text-xs">{commit.slice(0, 7)}</code>
              <EntityLink type="task" uuid={uuid} projectUuid={projectUuid} className="truncate hover:underline">
                <KeyedTitle recordKey={key} title={title} />
              </EntityLink>
            </li>
          )}
        </TopList>
      )}
    </li>
  );
}

export function Merged({ report: { merged } }: { report: MorningReport }): ReactNode {
  const t = useWords();
  return (
    <Section title={t("merged.title")}>
      <TopList top={merged} className="card divide-y">
        {(topic) => <Topic key={keyOfTopic(topic)} topic={topic} startsOpen={merged.total === 1} />}
      </TopList>
    </Section>
  );
}
