import { Play, Rocket, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Stops } from "../delivery/stops.tsx";
import { refusalText } from "../language/server-text.ts";
import { useIsOnline } from "../shared/online.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { confirm } from "../ui/prompts.tsx";
import { toast } from "../ui/toast.tsx";
import type { Idea } from "./idea.ts";
import { useWords } from "./words.ts";

function reasonOf(refusal: string | undefined): string | undefined {
  return refusal && refusalText(refusal.slice(0, refusal.indexOf(":")), refusal);
}

/** The two requests that a person can make of an idea's agent. */
export function Nudges({ idea: { uuid: ideaUuid, assignee, refusals } }: { idea: Idea }): ReactNode {
  const t = useWords();
  const name = assignee?.name ?? "";
  const isOnline = useIsOnline(assignee?.type === "agent" ? assignee.uuid : undefined);
  const offline = isOnline === false && !refusals?.requestYolo && t("nudge.offline", { name });
  const develop = useWrite("startDevelopment", { onDone: (result) => announce("develop", result) });

  function announce(nudge: "develop" | "yolo", { waitsFor }: Result<"requestYolo">): void {
    const show = waitsFor ? toast.message : toast.success;
    show(t(`${nudge}.done`, { name }), { description: waitsFor && t(`nudge.waitsFor.${waitsFor}`) });
  }

  function askForYolo(): void {
    confirm({
      title: t("yolo.title"),
      description: t("yolo.text", { name }),
      action: t("yolo.action"),
      onSubmit: () => write("requestYolo", { ideaUuid }, (result) => announce("yolo", result)),
      children: (
        <>
          {offline && <Notice icon={Unplug}>{offline}</Notice>}
          <Stops ideaUuid={ideaUuid} mandate="yolo_requested" />
        </>
      ),
    });
  }

  return (
    <>
      {!refusals?.startDevelopment && <Stops ideaUuid={ideaUuid} mandate="start_development" className="w-full" />}
      {offline && (
        <p className="flex min-w-0 flex-1 basis-full items-center gap-2 text-muted text-xs sm:basis-56">
          <Unplug className="size-3.5" />
          {offline}
        </p>
      )}
      <Button icon={Rocket} disabledReason={reasonOf(refusals?.requestYolo)} onClick={askForYolo}>
        {t("yolo.action")}
      </Button>
      <Button
        variant={refusals?.startDevelopment ? "secondary" : "primary"}
        icon={Play}
        pending={develop.isPending}
        disabledReason={reasonOf(refusals?.startDevelopment)}
        onClick={() => develop.mutate({ ideaUuid })}
      >
        {t("develop.action")}
      </Button>
    </>
  );
}
