import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { showError, useMe, useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { post } from "../login/api.ts";
import { NewPassword } from "../login/new-password.tsx";
import { PasswordField } from "../login/parts.tsx";
import { leaveForSso } from "../login/sso.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { ErrorState } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { useFields } from "../ui/use-fields.ts";
import { useWords } from "./words.ts";

type Account = Result<"getAccount">;

export function AccountSection(): ReactNode {
  const t = useWords();
  const { data: account, error, refetch } = useRead("getAccount", {});
  const connect = useMutation({
    mutationFn: (email: string) => leaveForSso({ email }, "/settings"),
    onError: showError,
  });
  const actions = account && (
    <div className="flex flex-wrap justify-end gap-2">
      {account.offersSso && !account.hasSso && (
        <Button pending={connect.isPending} onClick={() => connect.mutate(account.email)}>
          {t("account.connect")}
        </Button>
      )}
      <Button
        disabledReason={!account.hasPassword && t("account.noPassword")}
        onClick={() => openDialog((close) => <PasswordDialog account={account} onClose={close} />)}
      >
        {t("password.change")}
      </Button>
    </div>
  );
  const description = t(account?.hasSso ? "account.withSso" : "account.signedIn", { email: useMe().email ?? "" });
  return (
    <Section title={t("account.title")} description={description} actions={actions}>
      {error && !account && <ErrorState error={error} onRetry={refetch} />}
    </Section>
  );
}

function PasswordDialog({ account, onClose }: { account: Account; onClose(): void }): ReactNode {
  const t = useWords();
  const { values, bind } = useFields({ currentPassword: "", newPassword: "" });

  async function change(): Promise<void> {
    await post("changePassword", values);
    await refresh();
    toast.success(t("password.changed"));
  }

  return (
    <FormDialog
      title={t("password.change")}
      description={t("password.hint")}
      action={t("password.change")}
      onClose={onClose}
      onSubmit={change}
    >
      <PasswordField label={t("password.current")} {...bind("currentPassword")} />
      <NewPassword {...bind("newPassword")} />
      {account.isDefault && <Notice>{t("password.configured")}</Notice>}
    </FormDialog>
  );
}
