import { Link, useNavigate, useRouteContext, useSearch } from "@tanstack/react-router";
import { type MouseEvent, type ReactNode, use, useRef } from "react";
import { hasCode } from "../api/client.ts";
import { Button, type ButtonProps } from "../ui/button.tsx";
import { FieldError } from "../ui/field-errors.ts";
import { Form, FormStatus } from "../ui/form.tsx";
import { useFields } from "../ui/use-fields.ts";
import { post, useSignInOptions } from "./api.ts";
import { Interruption } from "./interruption.tsx";
import { CARD, EmailField, Frame, PasswordField, QUIET_LINK, Submit, useEnter } from "./parts.tsx";
import { passwordChoice } from "./password-choice.ts";
import { leaveForSso } from "./sso.ts";
import { useWords } from "./words.ts";

export function LoginScreen(): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const enter = useEnter();
  const { next } = useSearch({ from: "/login" });
  const { successor } = useRouteContext({ from: "/login" });
  const { sso, superAdmin } = useSignInOptions().data ?? {};
  const { values, bind } = useFields({ email: "", password: "" });
  /** A password manager may have filled the password in, so the button cannot rely on its being empty. */
  const askedForSso = useRef(false);

  async function signInWithPassword(): Promise<void> {
    const { workspaces, ...person } = await post("signIn", values);
    if (workspaces.length === 1) return enter(person, next ?? "/");
    passwordChoice.pending = { ...values, workspaces };
    await navigate({ to: "/login/pick-workspace", search: { next }, replace: true });
  }

  async function signInWithSso(): Promise<void> {
    const { email } = values;
    const [first, second] = (await post("findWorkspaces", { email })).workspaces;
    if (!first) throw new FieldError("email", t("sso.none"));
    if (second) return navigate({ to: "/login/pick-workspace", search: { email, next } });
    await leaveForSso({ companyUuid: first.uuid, email }, next ?? "/");
  }

  function offerReplacement(error: unknown): Promise<void> {
    if (!hasCode(error, "PASSWORD_LOCKED")) throw error;
    return navigate({ to: "/login/replace-password", search: { next } });
  }

  function submit(): Promise<void> {
    const usesSso = askedForSso.current || values.password === "";
    askedForSso.current = false;
    return usesSso ? signInWithSso() : signInWithPassword().catch(offerReplacement);
  }

  function askForSso({ currentTarget: { form } }: MouseEvent<HTMLButtonElement>): void {
    askedForSso.current = form?.checkValidity() ?? false;
    form?.requestSubmit();
  }

  return (
    <Frame heading={t("heading")} title={t("title")}>
      <Interruption successor={successor} next={next ?? "/"} />
      <Form
        onSubmit={submit}
        className={CARD}
        footer={
          <>
            <Submit>{t("title")}</Submit>
            {sso && <SsoButton onClick={askForSso} />}
          </>
        }
      >
        <EmailField autoFocus {...bind("email")} />
        <PasswordField required={!sso} {...bind("password")} />
      </Form>
      <p className="text-balance text-center text-muted text-xs">{t(sso ? "sso.hint" : "hint")}</p>
      {superAdmin && (
        <Link to="/login/admin" className={QUIET_LINK}>
          {t("admin.link")}
        </Link>
      )}
    </Frame>
  );
}

function SsoButton({ onClick }: Pick<ButtonProps, "onClick">): ReactNode {
  const t = useWords();
  return (
    <Button onClick={use(FormStatus).pending ? undefined : onClick} className="h-9 w-full">
      {t("sso.continue")}
    </Button>
  );
}
