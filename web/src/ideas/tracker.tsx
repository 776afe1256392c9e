import { Link } from "@tanstack/react-router";
import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { usePages, useRead } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { withClosed } from "../shared/with-closed.ts";
import { useProjectUuid } from "../shell/project.ts";
import type { Delivery } from "../shipping/shippable.ts";
import { isInInbox } from "../shipping/stage.ts";
import { StageBadge } from "../shipping/stage-badge.tsx";
import { SelfVerifiedBadge } from "../tasks/flags.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { Progress } from "../ui/progress.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { DECIDING_TAB } from "./address.ts";
import { IdeaBadge, IdeaStatusIcon } from "./idea-badge.tsx";
import { useWords } from "./words.ts";

const GROUPS = ["human_conduct_required", "in_progress", "todo", "done", "closed"] as const;

export function Tracker(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const ideas = usePages("getIdeaTracker", { projectUuid, pageSize: 100 });
  const branches = useRead("listIdeaDeliveries", { projectUuid });
  // Rows would change their group as the deliveries arrive.
  if (branches.isPending) return <Loading />;
  const deliveries = Map.groupBy(branches.data?.deliveries ?? [], ({ ideaUuid }) => ideaUuid);
  const deliveryOf = (ideaUuid: string): Delivery | undefined => deliveries.get(ideaUuid)?.[0];

  function groupOf({ uuid, derivedStatus }: Row<"getIdeaTracker">): (typeof GROUPS)[number] {
    const delivery = deliveryOf(uuid);
    return delivery && isInInbox(delivery) ? "human_conduct_required" : derivedStatus;
  }

  return (
    <Loaded query={ideas}>
      {({ rows }) => {
        if (rows.length === 0) return <Empty icon={Lightbulb} title={t("empty")} hint={t("emptyHint")} />;
        const groups = Map.groupBy(rows, groupOf);
        return (
          <div className="flex flex-col gap-5">
            {GROUPS.filter((status) => groups.has(status)).map((status) => (
              <section key={status} aria-label={t(`status.${status}`)}>
                <h2 className="mb-2 flex items-center gap-2 px-1 font-semibold">
                  <IdeaStatusIcon status={status} />
                  {t(`status.${status}`)}
                  <span className="font-normal text-muted tabular-nums">{groups.get(status)?.length}</span>
                </h2>
                <ul className="card divide-y">
                  {groups.get(status)?.map((idea) => (
                    <IdeaRow key={idea.uuid} idea={idea} delivery={deliveryOf(idea.uuid)} />
                  ))}
                </ul>
              </section>
            ))}
            <LoadMore query={ideas} />
          </div>
        );
      }}
    </Loaded>
  );
}

function IdeaRow({ idea, delivery }: { idea: Row<"getIdeaTracker">; delivery?: Delivery }): ReactNode {
  const t = useWords();
  const { uuid, projectUuid, badgeHint, assignee, childCount } = idea;
  const { taskCount: total, finishedTaskCount: done, closedTaskCount: closed } = idea;
  return (
    <li className="first:rounded-t-lg last:rounded-b-lg">
      <Link
        to="/projects/$projectUuid/dashboard/$ideaUuid"
        params={{ projectUuid, ideaUuid: uuid }}
        search={{ tab: DECIDING_TAB[badgeHint] }}
        activeOptions={{ includeSearch: false }}
        className="relative flex flex-wrap items-center gap-x-4 gap-y-1.5 rounded-[inherit] px-3 py-2.5 text-muted text-xs hover:bg-subtle aria-[current=page]:bg-subtle"
      >
        <span className="flex min-w-0 flex-1 basis-full items-start gap-2 md:basis-0">
          <span className="line-clamp-2 font-medium text-fg text-sm max-md:flex-1">{idea.title}</span>
          {delivery && delivery.waitsFor !== "tasks" ? (
            <StageBadge delivery={delivery} />
          ) : (
            <IdeaBadge hint={badgeHint} />
          )}
        </span>
        {idea.selfVerified && <SelfVerifiedBadge of="idea" />}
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
