import { SendHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { Textarea } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { useMessageDraft } from "../ui/stored-state.ts";
import { toast } from "../ui/toast.tsx";
import { PauseButtons } from "./pause.tsx";
import type { DecisionProps } from "./types.ts";
import { useTask } from "./use-task.ts";
import { useWords } from "./words.ts";

/** An instruction, and until one is written the other ways out of a pause. */
export function Composer(props: DecisionProps): ReactNode {
  const { conversation, onDecided } = props;
  const t = useWords();
  const { uuid, agent, entityType, entityUuid, state, waitsFor } = conversation;
  const [text, setText, dropSent] = useMessageDraft(`instruction.${entityUuid}.${uuid}`);
  const isBlank = text.trim() === "";
  const task = useTask(conversation);
  const isForWorker =
    task?.branch && task.assignee?.uuid === agent.uuid && ["assigned", "in_progress"].includes(task.status);

  function send(): Promise<unknown> {
    return write("instructAgent", { agentUuid: agent.uuid, entityType, entityUuid, text }, (sent) => {
      dropSent();
      const description = sent.waitsFor && t(`waitsFor.${sent.waitsFor}`, { name: agent.name });
      if (isForWorker) toast.success(t("conversation.commented"), { description });
      else if (description) toast.message(t("conversation.waits"), { description });
      onDecided?.();
    });
  }

  function outlook(): ReactNode {
    if (waitsFor) return t(`waitsFor.${waitsFor}`, { name: agent.name });
    if (state === "paused") return t("conversation.resumes");
    return state === "running" && !isForWorker && t("conversation.queues");
  }

  return (
    <Form
      blocked={isBlank && t("conversation.blank")}
      onSubmit={send}
      className="gap-2"
      footer={
        <>
          <span className="min-w-0 flex-1 text-muted text-xs">
            {!isBlank && isForWorker && <span className="block">{t("conversation.comments")}</span>}
            {!isBlank && outlook()}
          </span>
          {state === "paused" && isBlank ? (
            <PauseButtons {...props} />
          ) : (
            <SubmitButton variant={isBlank ? "secondary" : "primary"} icon={SendHorizontal} keys="mod+enter">
              {t("conversation.send")}
            </SubmitButton>
          )}
        </>
      }
    >
      <Textarea
        aria-label={t("conversation.instruction")}
        placeholder={t("conversation.instruct", { name: agent.name })}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="max-h-40 min-h-9 resize-none"
      />
    </Form>
  );
}
