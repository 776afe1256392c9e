import { Play, Rocket, Unplug, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, useWrite, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Stops } from "../delivery/stops.tsx";
import { reasonText } from "../refusals/wording.ts";
import { useIsOnline } from "../shared/online.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { toast } from "../ui/toast.tsx";
import { useAgentState } from "../workspace/use-agent-state.ts";
import type { Idea } from "./idea.ts";
import { type Nudge, NudgeDialog } from "./nudge-dialog.tsx";
import { useWords } from "./words.ts";

/** The two requests that a person can make of an idea's agent. */
export function Nudges({ idea: { uuid: ideaUuid, assignee, refusals } }: { idea: Idea }): ReactNode {
  const t = useWords();
  const name = assignee?.name ?? "";
  const isOnline = useIsOnline(assignee?.type === "agent" ? assignee.uuid : undefined);
  const offline = isOnline === false && !refusals?.requestYolo && t("nudge.offline", { name });
  const develop = useWrite("startDevelopment", { onDone: (result) => announce("develop", result) });
  const agent = useAgentState(assignee?.uuid);
  const earlier = useRead("getIdeaUsage", { ideaUuid }).data?.budget;
  // The owner's press without a budget would end the one that is set, which must not happen unseen.
  const wouldEndBudget = Boolean(earlier && agent);

  function announce(nudge: Nudge, { waitsFor }: Result<"requestYolo">): void {
    const show = waitsFor ? toast.message : toast.success;
    show(t(`${nudge}.done`, { name }), { description: waitsFor && t(`nudge.waitsFor.${waitsFor}`) });
  }

  function ask(nudge: Nudge): void {
    const operation = nudge === "yolo" ? "requestYolo" : "startDevelopment";
    openDialog(
      <NudgeDialog
        {...{ nudge, ideaUuid, agent, earlier, offline }}
        agentName={name}
        onSubmit={(budget) => write(operation, { ideaUuid, budget }, (result) => announce(nudge, result))}
      />,
    );
  }

  const start = {
    variant: refusals?.startDevelopment ? "secondary" : "primary",
    disabledReason: reasonText(refusals?.startDevelopment),
  } as const;
  return (
    <>
      {!refusals?.startDevelopment && <Stops ideaUuid={ideaUuid} mandate="start_development" className="w-full" />}
      {offline && (
        <p className="flex min-w-0 flex-1 basis-full items-center gap-2 text-muted text-xs sm:basis-56">
          <Unplug className="size-3.5" />
          {offline}
        </p>
      )}
      <Button icon={Rocket} disabledReason={reasonText(refusals?.requestYolo)} onClick={() => ask("yolo")}>
        {t("yolo.action")}
      </Button>
      <span className="flex gap-px">
        <Button
          {...start}
          icon={Play}
          pending={develop.isPending}
          onClick={() => (wouldEndBudget ? ask("develop") : develop.mutate({ ideaUuid }))}
          className="rounded-r-none"
        >
          {t("develop.action")}
        </Button>
        <IconButton
          {...start}
          size="md"
          icon={Wallet}
          label={t("develop.withBudget")}
          onClick={() => ask("develop")}
          className="w-8 rounded-l-none"
        />
      </span>
    </>
  );
}
