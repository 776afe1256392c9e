import { type ReactNode, useState } from "react";
import type { Result } from "../api/types.ts";
import { useSignInOptions } from "../login/api.ts";
import { EmailField } from "../login/parts.tsx";
import { CopyBox } from "../onboarding/copy-box.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog, useCloseDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useWords } from "./words.ts";

type Link = Result<"createInvitation">;

/** Only this dialog ever holds the link. */
export function showLink(link: Link): void {
  openDialog(<LinkDialog link={link} />);
}

interface Invite {
  title: string;
  description: string;
  create(email: string): Promise<Link>;
}

export function askWhomToInvite(invite: Invite): void {
  openDialog(<InviteDialog {...invite} />);
}

function InviteDialog({ create, ...dialog }: Invite): ReactNode {
  const t = useWords();
  const [email, setEmail] = useState("");
  return (
    <FormDialog {...dialog} action={t("link.create")} onSubmit={async () => showLink(await create(email))}>
      <EmailField name="email" autoComplete="off" value={email} onChange={(event) => setEmail(event.target.value)} />
    </FormDialog>
  );
}

function LinkDialog({ link: { email, isReset, path } }: { link: Link }): ReactNode {
  const t = useWords();
  const url = new URL(path, useSignInOptions().data?.origin ?? location.origin);
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  return (
    <Dialog title={t(isReset ? "link.resetTitle" : "link.title", { email })} description={t("link.hint")}>
      <div className="flex flex-col gap-4">
        <CopyBox label={t("link.label")} copyLabel={t("link.copy")} text={url.href} />
        {isLocal && <Notice tone="amber">{t("link.local")}</Notice>}
        <Button variant="primary" className="self-end" onClick={useCloseDialog()}>
          {t("link.done")}
        </Button>
      </div>
    </Dialog>
  );
}
