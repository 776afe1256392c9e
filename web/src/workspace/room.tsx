import { type ReactNode, useMemo } from "react";
import { useRead } from "../api/hooks.ts";
import { Branch } from "../delivery/badges.tsx";
import { usePresence } from "../live/presence.ts";
import { COLUMNS, COUNTED } from "../tasks/board/columns.ts";
import { cn } from "../ui/style.ts";
import type { WorkspaceSearch } from "./address.ts";
import { Backdrop } from "./art/backdrop.tsx";
import { useBeat } from "./art/beat.ts";
import { NOOKS } from "./art/nooks.tsx";
import { Station } from "./art/station.tsx";
import { WorkspaceLink } from "./link.tsx";
import type { Desk } from "./types.ts";
import { LimitBadge } from "./usage-limit.tsx";
import { useWords } from "./words.ts";

/** With the four nooks, rows of two, three or four all come out even. */
const FEWEST_DESKS = 8;

const POSE_COLOURS: Record<Desk["state"], string> = {
  idle: "text-muted",
  typing: "text-blue",
  looking: "text-violet",
  celebrate: "text-green",
};

interface RoomProps {
  desks: Desk[];
  projectUuid: string;
  chosen: WorkspaceSearch;
}

export function Room({ desks, projectUuid, chosen }: RoomProps): ReactNode {
  const t = useWords();
  const beat = useBeat();
  const totals = useRead("getTaskTotals", { projectUuid }).data?.totals;
  const taskCounts = useMemo(
    () =>
      COLUMNS.map((column) =>
        (totals ?? []).reduce((sum, { status, count }) => sum + (COUNTED[column].includes(status) ? count : 0), 0),
      ),
    [totals],
  );
  const free = Array.from({ length: Math.max(0, FEWEST_DESKS - desks.length) }, (_, place) => `free ${place}`);

  return (
    <div className="@container relative min-h-full pb-4">
      <Backdrop taskCounts={taskCounts} />
      {desks.length === 0 && (
        <p className="card relative mx-auto mt-3 w-fit max-w-[calc(100%-2rem)] text-balance px-3 py-2 text-center">
          {t("nobody")}
        </p>
      )}
      <ul
        aria-label={t("desks")}
        className="relative grid grid-cols-[repeat(auto-fill,11.25rem)] justify-evenly gap-y-1 pt-1"
      >
        {desks.map((desk) => (
          <Seat
            key={desk.key}
            desk={desk}
            projectUuid={projectUuid}
            isOnlyDesk={desks.every((other) => other === desk || other.agent.uuid !== desk.agent.uuid)}
            isChosen={chosen.desk ? desk.key === chosen.desk : desk.conversationUuid === chosen.conversation}
            beat={beat}
          />
        ))}
        {free.map((key) => (
          <li key={key} aria-hidden className="h-44 px-1.5">
            <Station pose="empty" name="" seed="" beat={0} />
          </li>
        ))}
        {Object.entries(NOOKS).map(([name, picture]) => (
          <li key={name} aria-hidden className="h-44 px-1.5">
            {picture}
          </li>
        ))}
      </ul>
    </div>
  );
}

interface SeatProps {
  desk: Desk;
  projectUuid: string;
  /** Presence names an agent and no session, so an agent's several desks are told apart by their tasks. */
  isOnlyDesk: boolean;
  isChosen: boolean;
  beat: number;
}

function Seat({ desk, projectUuid, isOnlyDesk, isChosen, beat }: SeatProps): ReactNode {
  const t = useWords();
  const { key, agent, session, tasks, topic, job, state, conversationUuid, limitedUntil } = desk;
  const action = usePresence(isOnlyDesk ? agent.uuid : (tasks[0]?.uuid ?? "")).find(
    (frame) => frame.agentUuid === agent.uuid && frame.projectUuid === projectUuid,
  )?.action;
  const pose = state === "celebrate" || !action ? state : action === "view" ? "looking" : "typing";
  const name = session ? `${agent.name} / ${session.name}` : agent.name;
  const subject = tasks.map(({ title }) => title).join(", ") || topic?.title;

  return (
    <li data-pose={pose} className="min-h-48 min-w-0">
      <WorkspaceLink
        replace
        show={{ workspace: "room", desk: key, conversation: conversationUuid ?? undefined }}
        title={[name, subject, job?.branch].filter(Boolean).join("\n")}
        className="group block rounded-lg px-1.5 pb-1 -outline-offset-1"
      >
        <Station pose={pose} name={agent.name} seed={key} beat={beat} />
        <span
          className={cn(
            "mt-1 block rounded-md border-2 bg-raised px-2 py-1 text-xs shadow-card",
            isChosen ? "border-accent" : "border-raised group-hover:border-line-strong",
          )}
        >
          <span className="block truncate font-semibold">{name}</span>
          <span className="block truncate text-muted">
            <span className={cn("font-medium", POSE_COLOURS[pose])}>
              {t(job && pose !== "celebrate" ? `job.${job.kind}` : `pose.${pose}`)}
            </span>
            {subject && ` · ${subject}`}
          </span>
          {job?.branch && <Branch short name={job.branch} className="text-muted" />}
          {limitedUntil && (
            <LimitBadge until={limitedUntil} className="-mx-1 mt-0.5 h-auto min-h-5 whitespace-normal px-1" />
          )}
        </span>
      </WorkspaceLink>
    </li>
  );
}
