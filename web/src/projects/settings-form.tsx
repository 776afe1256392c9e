import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { toast } from "../ui/toast.tsx";
import { useWords } from "./words.ts";

interface SettingsFormProps {
  action: string;
  fields: { edits: object; reset(): void };
  /** Writes only the edited fields, so that a colleague's change to another survives. */
  onSave(): Promise<unknown>;
  children: ReactNode;
}

export function SettingsForm({ action, fields: { edits, reset }, onSave, children }: SettingsFormProps): ReactNode {
  const t = useWords();
  const isUnchanged = Object.keys(edits).length === 0;

  async function save(): Promise<void> {
    await onSave();
    reset();
    toast.success(t("settings.saved"));
  }

  return (
    <Form
      className="card p-4"
      blocked={isUnchanged && t("settings.unchanged")}
      onSubmit={save}
      footer={
        <>
          {!isUnchanged && (
            <Button variant="ghost" onClick={reset}>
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
