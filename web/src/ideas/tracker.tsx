import { Link } from "@tanstack/react-router";
import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { IDEA_GROUPS } from "../../../src/contract/idea-groups.ts";
import { isAboutShipping } from "../../../src/contract/inbox-key.ts";
import { usePages, useRead } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { withClosed } from "../shared/with-closed.ts";
import { useProjectUuid } from "../shell/project.ts";
import type { Delivery } from "../shipping/shippable.ts";
import { StageBadge } from "../shipping/stage-badge.tsx";
import { SelfVerifiedBadge } from "../tasks/flags.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { Progress } from "../ui/progress.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { DECIDING_TAB } from "./address.ts";
import { IdeaStatusIcon, StandingBadge } from "./idea-badge.tsx";
import { useWords } from "./words.ts";

export function Tracker(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const ideas = usePages("getIdeaTracker", { projectUuid, grouped: true, pageSize: 100 });
  const branches = useRead("listIdeaDeliveries", { projectUuid });
  // Rows would change their badge as the deliveries arrive.
  if (branches.isPending) return <Loading />;
  const deliveries = Map.groupBy(branches.data?.deliveries ?? [], ({ ideaUuid }) => ideaUuid);

  return (
    <Loaded query={ideas}>
      {({ rows, counts }) => {
        if (rows.length === 0) return <Empty icon={Lightbulb} title={t("empty")} hint={t("emptyHint")} />;
        const loaded = Map.groupBy(rows, ({ group }) => group);
        return (
          <div className="flex flex-col gap-5">
            {IDEA_GROUPS.filter((group) => counts[group] > 0 || loaded.has(group)).map((group) => (
              <section key={group} aria-label={t(`status.${group}`)}>
                <h2 className="mb-2 flex items-center gap-2 px-1 font-semibold">
                  <IdeaStatusIcon status={group} />
                  {t(`status.${group}`)}
                  <span className="font-normal text-muted tabular-nums">{counts[group]}</span>
                </h2>
                <ul className="card divide-y empty:hidden">
                  {loaded.get(group)?.map((idea) => (
                    <IdeaRow key={idea.uuid} idea={idea} delivery={deliveries.get(idea.uuid)?.[0]} />
                  ))}
                </ul>
                {group === rows.at(-1)?.group && <LoadMore query={ideas} />}
              </section>
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}

function IdeaRow({ idea, delivery }: { idea: Row<"getIdeaTracker">; delivery?: Delivery }): ReactNode {
  const t = useWords();
  const { uuid, projectUuid, badgeHint, waitsFor, assignee, childCount, parentTitle } = idea;
  const [kind] = waitsFor;
  const showsBranch = delivery && delivery.waitsFor !== "tasks" && (!kind || isAboutShipping({ kind }));
  const { taskCount: total, finishedTaskCount: done, closedTaskCount: closed } = idea;
  return (
    <li className="first:rounded-t-lg last:rounded-b-lg">
      <Link
        to="/projects/$projectUuid/dashboard/$ideaUuid"
        params={{ projectUuid, ideaUuid: uuid }}
        search={{ tab: kind && DECIDING_TAB[kind] }}
        activeOptions={{ includeSearch: false }}
        className="relative flex flex-wrap items-center gap-x-4 gap-y-1.5 rounded-[inherit] px-3 py-2.5 text-muted text-xs hover:bg-subtle aria-[current=page]:bg-subtle"
      >
        <span className="flex min-w-0 flex-1 basis-full items-start gap-2 md:basis-0">
          <span className="line-clamp-2 font-medium text-fg text-sm max-md:flex-1">
            <KeyedTitle recordKey={idea.key} title={idea.title} />
          </span>
          {showsBranch ? <StageBadge delivery={delivery} /> : <StandingBadge hint={badgeHint} waitsFor={waitsFor} />}
        </span>
        {idea.selfVerified && <SelfVerifiedBadge of="idea" />}
        {parentTitle && <span className="max-w-56 truncate">{t("partOf", { title: parentTitle })}</span>}
        {idea.isContainer && <Badge>{t("container.label")}</Badge>}
        {childCount > 0 && <span>{t("childCount", { count: childCount })}</span>}
        {total > 0 && (
          <span className="flex items-center gap-2 tabular-nums">
            <Progress
              value={done}
              closed={closed}
              max={total}
              label={t("progress", { done, total })}
              className="w-16"
            />
            {withClosed(`${done}/${total}`, closed)}
          </span>
        )}
        {assignee && <ActorName actor={assignee} className="max-w-40" />}
        <Time value={idea.updatedAt} className="min-w-14 text-right max-md:ml-auto" />
        <PresenceOutline uuid={uuid} />
      </Link>
    </li>
  );
}
