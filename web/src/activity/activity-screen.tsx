import { Link } from "@tanstack/react-router";
import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import { useProjectUuid } from "../shell/project.ts";
import { buttonClass } from "../ui/button.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { ActivityFeed } from "./activity-list.tsx";
import { useWords } from "./words.ts";

export function ActivityScreen(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const empty = (
    <Empty icon={Activity} title={t("empty.title")} hint={t("empty.hint")}>
      <Link to="/projects/$projectUuid/dashboard" params={{ projectUuid }} className={buttonClass()}>
        {t("empty.action")}
      </Link>
    </Empty>
  );
  return (
    <>
      <PageHeader title={t("title")} />
      <PageBody width="narrow">
        <ActivityFeed projectUuid={projectUuid} empty={empty} />
      </PageBody>
    </>
  );
}
