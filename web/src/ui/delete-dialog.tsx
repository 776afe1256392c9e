import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field, Input } from "./fields.tsx";

/** An agent may have put white space into the name that a person can neither see nor type. */
function comparable(name: string): string {
  return name.normalize().replace(/\s/g, "").toLowerCase();
}

/** For a deletion that takes much with it: the person types the name first. */
export function DeleteDialog({ name, ...dialog }: FormDialogProps & { name: string }): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  return (
    <FormDialog danger disabledReason={comparable(typed) !== comparable(name) && t("nameDiffers")} {...dialog}>
      <Field label={t("typeName")}>
        <Input placeholder={name} value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
