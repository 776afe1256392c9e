import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { queryClient } from "../api/cache.ts";
import { send } from "../api/client.ts";
import { Logo } from "../shell/logo.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { useDocumentTitle } from "../ui/page.tsx";

export function LoginScreen(): ReactNode {
  const { t } = useTranslation("login");
  const navigate = useNavigate();
  const { next = "/" } = useSearch({ from: "/login" });
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  useDocumentTitle(t("title"));

  async function signIn(): Promise<void> {
    await send("POST", "/auth/default-login", { email, password });
    queryClient.clear();
    await navigate({ href: next, replace: true });
  }

  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col items-center justify-center gap-5 p-4 pb-[15dvh]">
      <Logo className="size-11" />
      <h1 className="font-semibold text-xl tracking-tight">{t("heading")}</h1>
      <Form
        onSubmit={signIn}
        className="card w-full rounded-xl p-6"
        footer={(pending) => (
          <Button type="submit" variant="primary" pending={pending} className="h-9 w-full">
            {t("title")}
          </Button>
        )}
      >
        <Field label={t("email")}>
          <Input
            required
            autoFocus
            inputMode="email"
            autoCapitalize="none"
            autoComplete="username"
            value={email}
            onChange={(event) => setEmail(event.target.value)}
          />
        </Field>
        <Field label={t("password")}>
          <Input
            required
            type="password"
            autoComplete="current-password"
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        </Field>
      </Form>
      <p className="text-center text-muted text-xs">{t("hint")}</p>
    </main>
  );
}
