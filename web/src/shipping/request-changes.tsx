import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { outgoing, type Reviewed } from "../review/pending.ts";
import { CommentsToSend } from "../review/unsent.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { askReason } from "../ui/prompts.tsx";
import { operationsOf, type Shippable } from "./shippable.ts";
import { tell } from "./tell.ts";
import { useWords } from "./words.ts";

interface RequestChangesProps {
  subject: Shippable;
  reviewed: Reviewed;
  keys: string | undefined;
  onDecided?(): void;
}

/** Makes a task of the person's notes and line comments on the whole change. */
export function RequestChangesButton({ subject, reviewed, keys, onDecided }: RequestChangesProps): ReactNode {
  const t = useWords();
  const { fix, named } = operationsOf(subject);

  function send(notes: string): Promise<unknown> {
    const { lineComments, onSent } = outgoing(reviewed);
    return write(fix, { ...named, notes, lineComments }, ({ task }) => {
      onSent();
      tell(subject, "message", t("done.fix"), { description: task.title });
      onDecided?.();
    });
  }

  function ask(): void {
    askReason({
      keptAs: `requestChanges.${subject.entityUuid}`,
      title: t("request.action"),
      description: t("request.hint"),
      label: t("request.label"),
      optional: outgoing(reviewed).lineComments.length > 0,
      children: <CommentsToSend reviewed={reviewed} />,
      action: t("request.action"),
      onSubmit: send,
    });
  }

  return (
    <KeyedButton icon={Undo2} keys={keys} onPress={ask}>
      {t("request.action")}
    </KeyedButton>
  );
}
