import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../ui/page.tsx";

export function DashboardScreen(): ReactNode {
  const { t } = useTranslation("shell");
  return <PageHeader title={t("pages.dashboard")} />;
}
