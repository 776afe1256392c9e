import type { ReactNode } from "react";
import { Trans } from "react-i18next";
import { BACKLOG_KIND_NAMES, type BacklogKind } from "../../../src/contract/backlog.ts";
import type { TaskTally } from "../../../src/contract/events.ts";
import { TARGET_TYPES, TASK_STATUSES, VERDICTS } from "../../../src/contract/vocabulary.ts";
import { usePages } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { VerdictBadge } from "../shared/badges.tsx";
import { EntityLink, ExternalLink } from "../shared/links.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { Loaded } from "../ui/states.tsx";
import { formatDay, Time } from "../ui/time.tsx";
import { EarlierText, type Replaced } from "./earlier-text.tsx";
import { useWords } from "./words.ts";

type Activity = Row<"listActivity">;

interface FeedProps {
  projectUuid: string;
  targetUuid?: string;
  empty?: ReactNode;
}

/** A project's activity, or one record's, a page at a time. */
export function ActivityFeed({ projectUuid, targetUuid, empty }: FeedProps): ReactNode {
  const activities = usePages("listActivity", { projectUuid, targetUuid, pageSize: 50 });
  return (
    <>
      <Loaded query={activities}>
        {({ rows }) => (rows.length === 0 && empty) || <ActivityList activities={rows} about={targetUuid} />}
      </Loaded>
      <LoadMore query={activities} />
    </>
  );
}

/** `about` is the uuid of the record on screen, which then reads "this task" and is no link. */
export function ActivityList({ activities, about }: { activities: Activity[]; about?: string }): ReactNode {
  const t = useWords();
  if (activities.length === 0) return <p className="text-muted">{t("none")}</p>;

  const now = new Date();
  const dayNames = {
    [formatDay(now.getTime())]: t("today"),
    [formatDay(now.setDate(now.getDate() - 1))]: t("yesterday"),
  };
  const days = Map.groupBy(activities, ({ createdAt }) => formatDay(createdAt));
  return (
    <div className="flex flex-col gap-4">
      {[...days].map(([day, rows]) => (
        <div key={day}>
          <p className="mb-1 font-medium text-muted text-xs">{dayNames[day] ?? day}</p>
          <ol aria-label={dayNames[day] ?? day}>
            {rows.map((activity) => (
              <Entry key={activity.uuid} activity={activity} isAbout={activity.targetUuid === about} />
            ))}
          </ol>
        </div>
      ))}
    </div>
  );
}

const TASKS_NAMED = 5;

/** Carries text into a sentence as an element, so that <Trans> never reads it as markup. */
function Slot({ content }: { content: ReactNode }): ReactNode {
  return <span className="font-medium text-fg">{content}</span>;
}

function Entry({ activity, isAbout }: { activity: Activity; isAbout: boolean }): ReactNode {
  const t = useWords();
  const { action, actorName, sessionName, targetTitle } = activity;
  const value = (activity.value ?? {}) as Record<string, string | undefined>;
  const before = activity.value?.before as Replaced | undefined;
  const type = TARGET_TYPES.find((known) => known === activity.targetType);
  const status = TASK_STATUSES.find((known) => known === value.to);
  const verdict = VERDICTS.find((known) => known === value.verdict);
  const actor = sessionName ? t("actorInSession", { actor: actorName, session: sessionName }) : actorName;
  const quote = action === "needs_human" || action === "resumed" ? undefined : (value.reason ?? value.reviewNote);

  function sentence(): Activity["action"] | "claimed" | "repository_unlinked" | "pull_request_ordered" {
    if (action === "assigned" && value.assigneeUuid === activity.actorUuid) return "claimed";
    if (action === "repository_linked" && !value.repository) return "repository_unlinked";
    return action === "ship_ordered" && value.how === "pull_request" ? "pull_request_ordered" : action;
  }

  function detail(): ReactNode {
    if (status) return t(`shared:taskStatus.${status}`);
    if (action === "checked")
      return t("checksPassed", { passed: Number(value.passed), total: Number(value.passed) + Number(value.failed) });
    if (action === "pull_request_opened") return <ExternalLink href={value.url}>{value.url}</ExternalLink>;
    if (action === "tasks_queued" || action === "tasks_unqueued") {
      const { tasks: total = 0, keys } = activity.value as Partial<TaskTally>;
      return total > TASKS_NAMED ? t("manyTasks", { total }) : keys?.join(", ");
    }
    if (action === "merged") return value.commit?.slice(0, 10);
    if (action === "imported")
      return t("importedTasks", {
        count: Number(value.taskCount),
        source: BACKLOG_KIND_NAMES[value.kind as BacklogKind],
      });
    if (action === "repository_linked") return `${value.repository} (${value.baseBranch})`;
    return value.assigneeName ?? value.mentionedName ?? value.from;
  }

  function target(): ReactNode {
    if (!type || action === "deleted") return targetTitle;
    if (isAbout) return <span className="font-normal text-muted">{t(`this.${type}`)}</span>;
    return (
      <EntityLink type={type} uuid={activity.targetUuid} projectUuid={activity.projectUuid} className="hover:underline">
        <KeyedTitle recordKey={activity.targetKey} title={targetTitle} />
      </EntityLink>
    );
  }

  return (
    <li className="flex gap-2.5 py-1.5 text-muted">
      <Avatar actor={{ type: activity.actorType, name: actorName }} />
      <div className="min-w-0 flex-1">
        <Trans
          t={t}
          i18nKey={`sentence.${sentence()}`}
          components={{
            actor: <Slot content={actor} />,
            target: <Slot content={target()} />,
            detail: <Slot content={detail()} />,
          }}
        />{" "}
        {verdict && <VerdictBadge verdict={verdict} />}
        {quote && <p className="mt-1 line-clamp-3 border-line-strong border-l-2 pl-2">{quote}</p>}
        {before && <EarlierText before={before} />}
      </div>
      <Time value={activity.createdAt} className="text-xs leading-5" />
    </li>
  );
}
