import type { ReactNode } from "react";
import { usePages, useWrite, write } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { EntityLink } from "../shared/links.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { confirm } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { Part } from "./part.tsx";
import { useWords } from "./words.ts";

export function Sessions({ agentUuid }: { agentUuid: string }): ReactNode {
  const t = useWords();
  const sessions = usePages("listAgentSessions", { agentUuid });
  return (
    <Part title={t("sessions.title")}>
      <Loaded query={sessions}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="text-muted">{t("sessions.empty")}</p>
          ) : (
            <ul aria-label={t("sessions.title")}>
              {rows.map((session) => (
                <SessionItem key={session.uuid} {...session} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <LoadMore query={sessions} />
    </Part>
  );
}

function SessionItem({ uuid: sessionUuid, name, status, lastActiveAt, checkins }: Row<"listAgentSessions">): ReactNode {
  const t = useWords();
  const isActive = status === "active";
  const toggle = useWrite(isActive ? "closeSession" : "reopenSession");

  function closeAfterAsking(): void {
    confirm({
      title: t("sessions.closeTitle", { name }),
      description: t("sessions.closeHint", { count: checkins.length }),
      action: t("sessions.closeAction"),
      onSubmit: () => write("closeSession", { sessionUuid }),
    });
  }

  return (
    <li className="flex items-start gap-2 py-0.5">
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-0.5 pt-1">
        <span className="truncate">{name}</span>
        <Badge tone={isActive ? "green" : "gray"}>{t(`sessions.status.${status}`)}</Badge>
        <Time value={lastActiveAt} className="text-muted text-xs" />
        {checkins.map(({ taskUuid, taskTitle, projectUuid }) => (
          <EntityLink
            key={taskUuid}
            type="task"
            uuid={taskUuid}
            projectUuid={projectUuid}
            className="link truncate text-xs"
          >
            {taskTitle}
          </EntityLink>
        ))}
      </div>
      <Button
        variant="ghost"
        size="sm"
        aria-label={t(isActive ? "sessions.closeLabel" : "sessions.reopenLabel", { name })}
        pending={toggle.isPending}
        onClick={checkins.length > 0 ? closeAfterAsking : () => toggle.mutate({ sessionUuid })}
      >
        {t(isActive ? "sessions.close" : "sessions.reopen")}
      </Button>
    </li>
  );
}
