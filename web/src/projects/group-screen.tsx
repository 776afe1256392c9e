import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../ui/page.tsx";

export function GroupScreen(): ReactNode {
  const { t } = useTranslation("shell");
  return <PageHeader title={t("projects")} />;
}
