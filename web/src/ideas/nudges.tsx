import { Play, Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useWrite, write } from "../api/hooks.ts";
import { refusalText } from "../language/server-text.ts";
import { Button } from "../ui/button.tsx";
import { confirm } from "../ui/prompts.tsx";
import { toast } from "../ui/toast.tsx";
import type { Idea } from "./idea.ts";

function reasonOf(refusal: string | undefined): string | undefined {
  return refusal && refusalText(refusal.slice(0, refusal.indexOf(":")), refusal);
}

/** The two requests that a person can make of an idea's agent. */
export function Nudges({ idea: { uuid: ideaUuid, assignee, refusals } }: { idea: Idea }): ReactNode {
  const { t } = useTranslation("ideas");
  const name = assignee?.name ?? "";
  const develop = useWrite("startDevelopment", { onDone: () => toast.success(t("develop.done", { name })) });

  function askForYolo(): void {
    confirm({
      title: t("yolo.title"),
      description: t("yolo.text", { name }),
      action: t("yolo.action"),
      onSubmit: () => write("requestYolo", { ideaUuid }, () => toast.success(t("yolo.done", { name }))),
    });
  }

  return (
    <>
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
