import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useProjectUuid } from "../shell/project.ts";

export function ProposalsLink(): ReactNode {
  const { t } = useTranslation("proposals");
  return (
    <Link
      to="/projects/$projectUuid/proposals"
      params={{ projectUuid: useProjectUuid() }}
      activeOptions={{ exact: true }}
    >
      {t("title")}
    </Link>
  );
}
