import { type ErrorComponentProps, Link } from "@tanstack/react-router";
import { Compass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button, buttonClass } from "../ui/button.tsx";
import { errorText } from "../ui/error-text.ts";
import { useDocumentTitle } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

export function NotFoundScreen(): ReactNode {
  const { t } = useTranslation("shell");
  useDocumentTitle(t("notFound.title"));
  return (
    <Empty icon={Compass} title={t("notFound.title")} hint={t("notFound.hint")} className="mt-[15dvh]">
      <Link to="/inbox" className={buttonClass()}>
        {t("notFound.action")}
      </Link>
    </Empty>
  );
}

export function CrashScreen({ error }: ErrorComponentProps): ReactNode {
  const { t } = useTranslation("shell");
  return (
    <Empty
      icon={TriangleAlert}
      title={t("crash.title")}
      hint={error instanceof Error && errorText(error)}
      className="mt-[15dvh]"
    >
      <Button onClick={() => location.reload()}>{t("crash.action")}</Button>
    </Empty>
  );
}
