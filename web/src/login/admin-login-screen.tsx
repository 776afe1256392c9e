import type { ReactNode } from "react";
import { Form } from "../ui/form.tsx";
import { useFields } from "../ui/use-fields.ts";
import { post } from "./api.ts";
import { BackToLogin, CARD, EmailField, Frame, PasswordField, Submit } from "./parts.tsx";
import { useWords } from "./words.ts";

export function AdminLoginScreen(): ReactNode {
  const t = useWords();
  const { values, bind } = useFields({ email: "", password: "" });

  async function signIn(): Promise<void> {
    await post("signInSuperAdmin", values);
    location.replace("/admin");
  }

  return (
    <Frame heading={t("admin.link")} hint={t("admin.hint")}>
      <Form onSubmit={signIn} className={CARD} footer={<Submit>{t("title")}</Submit>}>
        <EmailField autoFocus {...bind("email")} />
        <PasswordField {...bind("password")} />
      </Form>
      <BackToLogin />
    </Frame>
  );
}
