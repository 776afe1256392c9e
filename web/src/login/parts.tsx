import { Link, useNavigate } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { queryClient } from "../api/cache.ts";
import { pageOwner } from "../api/owner.ts";
import type { Actor } from "../api/types.ts";
import { Logo } from "../shell/logo.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { SubmitButton } from "../ui/form.tsx";
import { useDocumentTitle } from "../ui/page.tsx";
import { useWords } from "./words.ts";

export const CARD = "card w-full rounded-xl p-6";
export const QUIET_LINK = "text-muted text-xs underline underline-offset-2 hover:text-fg";

interface FrameProps {
  heading: string;
  /** Of the tab, where the heading would not do. */
  title?: string;
  hint?: string;
  children: ReactNode;
}

export function Frame({ heading, title = heading, hint, children }: FrameProps): ReactNode {
  useDocumentTitle(title);
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col items-center justify-center gap-5 p-4 pb-[15dvh]">
      <Logo className="size-11" />
      <div className="max-w-full text-center">
        <h1 className="font-semibold text-xl tracking-tight">{heading}</h1>
        {hint && <p className="mt-1 text-balance text-muted">{hint}</p>}
      </div>
      {children}
    </main>
  );
}

export function Submit({ children }: { children: ReactNode }): ReactNode {
  return <SubmitButton className="h-9 w-full">{children}</SubmitButton>;
}

export function EmailField(props: ComponentProps<"input">): ReactNode {
  const t = useWords();
  return (
    <Field label={t("email")}>
      <Input required inputMode="email" autoCapitalize="none" autoComplete="username" {...props} />
    </Field>
  );
}

export function PasswordField({ label, ...props }: ComponentProps<"input"> & { label?: string }): ReactNode {
  const t = useWords();
  return (
    <Field label={label ?? t("password")}>
      <Input required type="password" autoComplete="current-password" {...props} />
    </Field>
  );
}

export function BackToLogin({ next }: { next?: string }): ReactNode {
  const t = useWords();
  return (
    <Link to="/login" search={{ next }} className={QUIET_LINK}>
      {t("back")}
    </Link>
  );
}

/** Opens a page as whoever has just signed in, with nothing of the person before. */
export function useEnter(): (person: Actor, href: string) => Promise<void> {
  const navigate = useNavigate();
  return async ({ uuid }, href) => {
    if (uuid !== (pageOwner()?.uuid ?? uuid)) return location.replace(href);
    queryClient.clear();
    return navigate({ href, replace: true });
  };
}
