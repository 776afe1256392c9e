import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../ui/page.tsx";

export function ProjectSettingsScreen(): ReactNode {
  const { t } = useTranslation("shell");
  return <PageHeader title={t("pages.settings")} />;
}
