import { Ban, Check, Undo2 } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { hasCode } from "../api/client.ts";
import { useRead, write } from "../api/hooks.ts";
import { stayIfDeclined, writeAskingFirst } from "../stopping/ask-first.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Textarea } from "../ui/fields.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { askReason, openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { CommentsSeen } from "../ui/unread.ts";
import { useFields } from "../ui/use-fields.ts";
import { allows, type Proposal } from "./proposal.ts";
import { useWords } from "./words.ts";

interface DecisionProps {
  proposal: Proposal;
  /** Runs before the page is refetched. */
  onDecided?(): void;
}

function useRefusal(kind: "reject" | "close", { proposal, onDecided }: DecisionProps): () => void {
  const t = useWords();
  const { uuid: proposalUuid, title, submission } = proposal;

  function onDone(): void {
    toast.success(t(`${kind}.done`, { title }), { id: "decided" });
    onDecided?.();
  }

  function onSubmit(reviewNote: string): Promise<unknown> {
    const input = { proposalUuid, submission, reviewNote };
    if (kind === "reject") return write("rejectProposal", input, onDone);
    return writeAskingFirst("closeProposal", input, onDone).then(stayIfDeclined);
  }

  return () =>
    askReason({
      keptAs: `${kind}.${proposalUuid}`,
      title: t(`${kind}.title`),
      description: t(`${kind}.text`),
      action: t(`${kind}.action`),
      label: kind === "reject" ? t("reject.label") : undefined,
      danger: kind === "close",
      onSubmit,
    });
}

/** Reject and Approve, while the proposal is open to them. */
export function Decision({ hasKeys = true, ...props }: DecisionProps & { hasKeys?: boolean }): ReactNode {
  const t = useWords();
  const isOpen = allows(props.proposal, "approve");
  const reject = useRefusal("reject", props);
  const commentsSeen = use(CommentsSeen);
  const approve = (): void => openDialog(<ApproveDialog {...props} commentsSeen={commentsSeen} />);
  return (
    isOpen && (
      <>
        <KeyedButton icon={Undo2} keys={hasKeys ? "b" : undefined} onPress={reject}>
          {t("reject.action")}
        </KeyedButton>
        <KeyedButton variant="primary" icon={Check} keys={hasKeys ? "a" : undefined} onPress={approve}>
          {t("approve.action")}
        </KeyedButton>
      </>
    )
  );
}

export function CloseItem(props: DecisionProps): ReactNode {
  const t = useWords();
  const close = useRefusal("close", props);
  return (
    allows(props.proposal, "close") && (
      <MenuItem icon={Ban} onSelect={close}>
        {t("close.action")}
      </MenuItem>
    )
  );
}

/** `proposal` is the submission that the person was reading; the server refuses the approval if another came since. */
function ApproveDialog({ proposal, commentsSeen, onDecided }: DecisionProps & { commentsSeen?: number }): ReactNode {
  const t = useWords();
  const { uuid: proposalUuid, title, submission, verdicts, documentDrafts, taskDrafts } = proposal;
  const fields = useFields({ reviewNote: "", overrideReason: "" }, `approval.${proposalUuid}`);
  const { values, bind } = fields;
  const [isFailed, setFailed] = useState(verdicts.some(({ verdict }) => verdict === "fail"));

  async function approve(): Promise<void> {
    const reviewNote = values.reviewNote.trim() || undefined;
    // A reason that was kept from an earlier submission must not overrule a FAIL that the person has not seen.
    const overrideReason = (isFailed && values.overrideReason.trim()) || undefined;
    try {
      await write("approveProposal", { proposalUuid, submission, commentsSeen, reviewNote, overrideReason }, () => {
        toast.success(t("approve.done", { title }), { id: "decided" });
        onDecided?.();
      });
    } catch (error) {
      if (hasCode(error, "VERDICT_FAILED")) setFailed(true);
      throw error;
    }
  }

  return (
    <FormDialog
      title={t("approve.title")}
      description={t("approve.text", {
        documents: t("shared:count.documents", { count: documentDrafts?.length ?? 0 }),
        tasks: t("shared:count.tasks", { count: taskDrafts?.length ?? 0 }),
      })}
      action={t("approve.action")}
      draft={fields}
      onSubmit={approve}
    >
      {isFailed && (
        <Field label={t("approve.override")} hint={t("approve.overrideHint")}>
          <Textarea required {...bind("overrideReason")} />
        </Field>
      )}
      <Field label={t("approve.note")} optional>
        <Textarea {...bind("reviewNote")} />
      </Field>
    </FormDialog>
  );
}

const EFFECTS = ["closedTasks", "deletedDocuments", "keptDocuments"] as const;

export function RevokeDialog({ proposalUuid }: { proposalUuid: string }): ReactNode {
  const t = useWords();
  const preview = useRead("previewRevoke", { proposalUuid });
  const fields = useFields({ reviewNote: "" }, `revocation.${proposalUuid}`);
  const { values, bind } = fields;
  return (
    <FormDialog
      title={t("revoke.title")}
      description={t("revoke.text")}
      action={t("revoke.action")}
      danger
      disabledReason={!preview.data && t("ui:loading")}
      draft={fields}
      onSubmit={() =>
        writeAskingFirst("revokeProposal", { proposalUuid, reviewNote: values.reviewNote.trim() || undefined }).then(
          stayIfDeclined,
        )
      }
    >
      <Loaded query={preview}>
        {(effect) => {
          const kinds = EFFECTS.filter((kind) => effect[kind].length > 0);
          if (kinds.length === 0) return <p>{t("revoke.nothing")}</p>;
          return kinds.map((kind) => (
            <div key={kind}>
              <p className="font-medium">{t(`revoke.${kind}`)}</p>
              <ul aria-label={t(`revoke.${kind}`)} className="mt-1 list-disc pl-5 text-muted">
                {effect[kind].map(({ uuid, title }) => (
                  <li key={uuid}>{title}</li>
                ))}
              </ul>
            </div>
          ));
        }}
      </Loaded>
      <Field label={t("ui:reason")} optional>
        <Textarea {...bind("reviewNote")} />
      </Field>
    </FormDialog>
  );
}
