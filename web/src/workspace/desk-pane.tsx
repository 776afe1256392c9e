import { SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { ActivityFeed } from "../activity/activity-list.tsx";
import { Branch } from "../delivery/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { OnlineBadge } from "../shared/online.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Scroller } from "../ui/page.tsx";
import type { Desk } from "./types.ts";
import { LimitLine } from "./usage-limit.tsx";
import { useWords } from "./words.ts";

/** For a worker whose output the person cannot see: what it has done to its tasks. */
export function DeskPane({ desk, projectUuid }: { desk: Desk; projectUuid: string }): ReactNode {
  const t = useWords();
  const { agent, session, tasks, topic, job, limitedUntil } = desk;
  const subjects = tasks.map(({ uuid, key, title }) => ({
    entityType: "task" as const,
    entityUuid: uuid,
    entityKey: key,
    title,
  }));
  return (
    <section aria-label={agent.name} className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2 border-b px-4">
        <ActorName actor={agent} className="font-semibold" />
        {session && <span className="truncate text-muted">/ {session.name}</span>}
        <OnlineBadge agentUuid={agent.uuid} />
        {job && <Badge tone="blue">{t(`job.${job.kind}`)}</Badge>}
      </div>
      <Scroller data-fits-width className="flex min-h-0 flex-1 flex-col gap-5 p-4">
        {limitedUntil && <LimitLine until={limitedUntil} />}
        <Notice icon={SquareTerminal}>{t("noOutput")}</Notice>
        {(subjects.length === 0 && topic ? [topic] : subjects).map(({ entityType, entityUuid, entityKey, title }) => (
          <div key={entityUuid}>
            <h3 className="mb-2 font-semibold">
              <EntityLink type={entityType} uuid={entityUuid} projectUuid={projectUuid} className="link">
                <KeyedTitle recordKey={entityKey} title={title} />
              </EntityLink>
            </h3>
            {job?.branch && <Branch name={job.branch} className="mb-2 text-muted" />}
            <ActivityFeed projectUuid={projectUuid} targetUuid={entityUuid} />
          </div>
        ))}
      </Scroller>
    </section>
  );
}
