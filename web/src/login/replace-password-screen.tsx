import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Field, Input } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { useFields } from "../ui/use-fields.ts";
import { post } from "./api.ts";
import { NewPassword } from "./new-password.tsx";
import { BackToLogin, CARD, Frame, Submit, useEnter } from "./parts.tsx";
import { useWords } from "./words.ts";

/** All that the built-in password leads to on a server with keys. */
export function ReplacePasswordScreen(): ReactNode {
  const t = useWords();
  const enter = useEnter();
  const { next } = useSearch({ from: "/login/replace-password" });
  const { values, bind } = useFields({ code: "", newPassword: "" });

  async function replace(): Promise<void> {
    await enter(await post("replaceBuiltInPassword", values), next ?? "/");
  }

  return (
    <Frame heading={t("replace.heading")} hint={t("replace.hint")}>
      <Form onSubmit={replace} className={CARD} footer={<Submit>{t("replace.action")}</Submit>}>
        <Field label={t("replace.code")} hint={t("replace.codeHint")}>
          <Input required autoFocus autoComplete="one-time-code" autoCapitalize="none" {...bind("code")} />
        </Field>
        <NewPassword {...bind("newPassword")} />
      </Form>
      <p className="text-balance text-center text-muted text-xs">{t("replace.members")}</p>
      <BackToLogin next={next} />
    </Frame>
  );
}
