import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Fold } from "../ui/fold.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import type { History, Task } from "./types.ts";

type Change = History["changes"][number];

const SIDES = [
  { side: "removed", Tag: "del", sign: "−", look: "bg-red-soft" },
  { side: "added", Tag: "ins", sign: "+", look: "bg-green-soft" },
] as const;

/** What was asked for at first, where that is no longer what the task says. */
export default function GoalChanges({ task, changes }: { task: Task; changes: Change[] }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Section title={t(task.proposalUuid ? "changes.sinceApproval" : "changes.sinceCreation")}>
      <ul className="divide-y rounded-lg border border-amber">
        {changes.map((change, index) => (
          <li key={index} className="flex flex-col gap-1.5 px-3 py-2.5">
            <p className="flex flex-wrap items-baseline gap-x-2">
              <span className="min-w-0 font-medium">
                {change.of === "document" ? (
                  <Link
                    to="/projects/$projectUuid/documents/$documentUuid"
                    params={{ projectUuid: String(task.project?.uuid), documentUuid: change.uuid }}
                    search={{ from: change.approvedVersion, to: change.version }}
                    className="link"
                  >
                    {t("changes.document", { title: change.title })}
                  </Link>
                ) : change.of === "closed_task" ? (
                  t("changes.closedTask", { title: change.title })
                ) : (
                  t(change.of === "idea" && change.field === "title" ? "changes.ideaTitle" : `changes.${change.field}`)
                )}
              </span>
              <span className="min-w-0 text-muted text-xs">{t("changes.by", { names: change.by })}</span>
            </p>
            {change.of !== "document" && <Sides change={change} />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Sides({ change }: { change: Exclude<Change, { of: "document" }> }): ReactNode {
  const { t } = useTranslation("tasks");
  return SIDES.filter(({ side }) => change[side]).map(({ side, Tag, sign, look }) => (
    <Fold key={side} height={120}>
      <div className={cn("flex gap-2 rounded px-2 py-1", look)}>
        <span role="img" aria-label={t(`changes.${side}`)} className="select-none">
          {sign}
        </span>
        <Tag className="min-w-0 whitespace-pre-wrap no-underline">{change[side]}</Tag>
      </div>
    </Fold>
  ));
}
