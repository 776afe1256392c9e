import { CirclePause, FileX, Hourglass, Play, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, useWrite } from "../api/hooks.ts";
import type { Round, Task } from "../tasks/types.ts";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatClock, useIsAhead } from "../ui/time.tsx";
import { STEP_LOOKS } from "./badges.tsx";
import { useWords } from "./words.ts";

interface ProgressNoticeProps {
  task: Task;
  /** The open one. */
  round: Round;
}

/** What Chorus is doing with a submitted task, or why it goes no further by itself. */
export function ProgressNotice({ task: { uuid, step }, round }: ProgressNoticeProps): ReactNode {
  const t = useWords();
  const progress = useRead("getTaskProgress", { taskUuid: uuid }).data;
  const reason = progress?.waitsBecause;
  if (reason)
    return (
      <Notice tone="amber" icon={Hourglass}>
        {t(`waits.${reason}`)}
      </Notice>
    );
  if (!progress || progress.heldBy || !step || step === "building") return null;
  return <Notice icon={STEP_LOOKS[step].icon}>{t(`underWay.${step}`, { name: round.verifiedBy?.name ?? "" })}</Notice>;
}

/** Why no worker takes a task that is ready, or why its checks or its merge do not run. */
export function HeldNotice({ taskUuid }: { taskUuid: string }): ReactNode {
  const t = useWords();
  const heldBy = useRead("getTaskProgress", { taskUuid }).data?.heldBy;
  const isAhead = useIsAhead(heldBy?.until);
  const resume = useWrite("resumeConversation");
  if (!heldBy || (heldBy.until && !isAhead)) return null;
  const { cause, agentName: name, until, conversationUuid } = heldBy;
  return (
    <Notice tone="amber" icon={cause === "paused" ? CirclePause : Hourglass}>
      <div className="flex items-start justify-between gap-3">
        {t(`held.${cause}`, { name, time: until ? formatClock(until) : "" })}
        {cause === "paused" && conversationUuid && (
          <Button
            size="sm"
            icon={Play}
            pending={resume.isPending}
            onClick={() => resume.mutate({ conversationUuid, withOthers: false })}
          >
            {t("held.resume")}
          </Button>
        )}
      </div>
    </Notice>
  );
}

/** What the daemon found in a round that its diff and its checks do not show. */
export function RoundFindings({ round: { build, guarded } }: { round: Round }): ReactNode {
  const t = useWords();
  return (
    <>
      {guarded && guarded.length > 0 && (
        <Notice tone="red" icon={ShieldAlert}>
          <p className="font-medium">{t("round.guarded")}</p>
          <ul className="list-disc pl-4 text-fg">
            {guarded.map(({ kind, names }) => (
              <li key={kind}>{t(`round.weakening.${kind}`, { names })}</li>
            ))}
          </ul>
        </Notice>
      )}
      {build?.changesNothing && <Notice tone="amber">{t("round.changesNothing")}</Notice>}
      {build && build.leftOut.length > 0 && (
        <Notice icon={FileX}>
          <p className="font-medium text-fg">{t("round.leftOut")}</p>
          <Fold height={120}>
            <ul>
              {build.leftOut.map(({ path, reason }) => (
                <li key={path}>
                  <code className="mr-2 text-fg text-xs">{path}</code>
                  {t(`round.leftOutBecause.${reason}`)}
                </li>
              ))}
            </ul>
          </Fold>
        </Notice>
      )}
    </>
  );
}
