import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useProjectUuid } from "../shell/project.ts";
import { useWords } from "./words.ts";

export function ProposalsLink(): ReactNode {
  const t = useWords();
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
