import { useMutation } from "@tanstack/react-query";
import { Check, Play, Undo2 } from "lucide-react";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { showError, useWrite } from "../api/hooks.ts";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { CommentsSeen } from "../ui/unread.ts";
import { canVerify } from "./can-verify.ts";
import { passAndVerify, sendBack } from "./decisions.tsx";
import type { Task } from "./types.ts";

interface DecisionButtonsProps {
  task: Task;
  /** Why the work cannot be judged right now. */
  disabledReason?: string | false;
  hasKeys?: boolean;
  onDecided?(): void;
}

/** Resume, send back and verify, as far as they apply. */
export function DecisionButtons({ task, disabledReason, hasKeys, onDecided }: DecisionButtonsProps): ReactNode {
  const { t } = useTranslation("tasks");
  const resume = useWrite("resumeTask", { onDone: () => onDecided?.() });
  const commentsSeen = use(CommentsSeen);
  const verify = useMutation({ mutationFn: () => passAndVerify(task, commentsSeen, onDecided), onError: showError });
  const isSubmitted = task.actions?.includes("verify");
  const key = (name: string): string | undefined => (hasKeys ? name : undefined);
  return (
    <>
      {task.needsHuman && task.needsHuman !== "question" && (
        <KeyedButton
          variant={isSubmitted ? "secondary" : "primary"}
          icon={Play}
          keys={key("r")}
          pending={resume.isPending}
          onPress={() => resume.mutate({ taskUuid: task.uuid })}
        >
          {t(task.needsHuman === "checks_weakened" ? "human.toReviewer" : "human.resume")}
        </KeyedButton>
      )}
      {isSubmitted && (
        <KeyedButton
          icon={Undo2}
          keys={key("b")}
          disabledReason={disabledReason}
          onPress={() => sendBack(task, onDecided)}
        >
          {t("review.sendBack")}
        </KeyedButton>
      )}
      {canVerify(task) && (
        <KeyedButton
          variant="primary"
          icon={Check}
          keys={key("v")}
          pending={verify.isPending}
          disabledReason={disabledReason}
          onPress={() => verify.mutate()}
        >
          {t("review.verify")}
        </KeyedButton>
      )}
    </>
  );
}
