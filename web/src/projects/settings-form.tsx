import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Form, SubmitButton, useDiscard } from "../ui/form.tsx";
import { toast } from "../ui/toast.tsx";
import type { FormDraft } from "../ui/use-fields.ts";
import { useWords } from "./words.ts";

interface SettingsFormProps {
  action: string;
  fields: FormDraft;
  errorsUnder?: string;
  /** Writes only the edited fields, so that a colleague's change to another survives. */
  onSave(): Promise<unknown>;
  children: ReactNode;
}

export function SettingsForm({ action, fields, errorsUnder, onSave, children }: SettingsFormProps): ReactNode {
  const t = useWords();
  const isUnchanged = !fields.isEdited;
  const discard = useDiscard(fields);

  async function save(): Promise<void> {
    await onSave();
    toast.success(t("settings.saved"));
  }

  return (
    <Form
      className="card p-4"
      blocked={isUnchanged && t("settings.unchanged")}
      draft={fields}
      errorsUnder={errorsUnder}
      onSubmit={save}
      footer={
        <>
          {!isUnchanged && (
            <Button variant="ghost" onClick={discard}>
              {t("settings.discard")}
            </Button>
          )}
          <SubmitButton variant={isUnchanged ? "secondary" : "primary"}>{action}</SubmitButton>
        </>
      }
    >
      {children}
    </Form>
  );
}
