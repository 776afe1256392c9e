import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { useMe, useRead } from "../api/hooks.ts";
import { post } from "../login/api.ts";
import { NewPassword } from "../login/new-password.tsx";
import { PasswordField } from "../login/parts.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { toast } from "../ui/toast.tsx";
import { useFields } from "../ui/use-fields.ts";
import { useWords } from "./words.ts";

/** The caller supplies the form around the fields. `onChanged` runs before the page shows the change. */
export function usePasswordForm(onChanged?: () => unknown): { fields: ReactNode; change(): Promise<void> } {
  const t = useWords();
  const { hasBuiltInPassword } = useMe();
  const isDefault = useRead("getAccount", {}).data?.isDefault;
  const { values, bind } = useFields({ currentPassword: "", newPassword: "" });

  async function change(): Promise<void> {
    await post("changePassword", hasBuiltInPassword ? { newPassword: values.newPassword } : values);
    toast.success(t("password.changed"));
    await onChanged?.();
    await refresh();
  }

  const fields = (
    <>
      {!hasBuiltInPassword && <PasswordField label={t("password.current")} {...bind("currentPassword")} />}
      <NewPassword {...bind("newPassword")} />
      {isDefault && <Notice>{t("password.configured")}</Notice>}
    </>
  );
  return { fields, change };
}

export function PasswordDialog({ onChanged }: { onChanged?(): unknown }): ReactNode {
  const t = useWords();
  const { fields, change } = usePasswordForm(onChanged);
  return (
    <FormDialog
      title={t("password.change")}
      description={t(useMe().hasBuiltInPassword ? "password.builtInHint" : "password.hint")}
      action={t("password.change")}
      onSubmit={change}
    >
      {fields}
    </FormDialog>
  );
}
