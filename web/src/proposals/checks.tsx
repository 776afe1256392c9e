import type { UseQueryResult } from "@tanstack/react-query";
import i18next from "i18next";
import { CircleCheck, CircleX, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Fold } from "../ui/fold.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import type { Proposal } from "./proposal.ts";
import { UnfinishedElaboration } from "./unfinished-elaboration.tsx";
import { useWords } from "./words.ts";

type Finding = Result<"validateProposal">["issues"][number];

const TOPICS = ["sources", "documents", "tasks", "dependencies", "detail"] as const;

/** The line of the checklist under which each of the server's findings is shown. */
const TOPIC_OF: Record<Finding["id"], (typeof TOPICS)[number]> = {
  E4: "sources",
  E5: "sources",
  E1: "documents",
  E2: "documents",
  W1: "documents",
  E3: "tasks",
  "E-AC": "tasks",
  "W-IMPL": "tasks",
  "E-DEP-SELF": "dependencies",
  "E-DEP-UNKNOWN": "dependencies",
  "E-DEP-CYCLE": "dependencies",
  W4: "dependencies",
  W2: "detail",
  W5: "detail",
  I1: "detail",
  I2: "detail",
  "I-KIND": "detail",
};

const LOOKS = {
  error: { Icon: CircleX, colour: "text-red" },
  warning: { Icon: TriangleAlert, colour: "text-amber" },
  info: { Icon: Info, colour: "text-muted" },
  passed: { Icon: CircleCheck, colour: "text-green" },
};

export function useIssues({ uuid }: Proposal): UseQueryResult<Result<"validateProposal">> {
  return useRead("validateProposal", { proposalUuid: uuid });
}

export function findingText({ id, field, params }: Finding): string {
  return i18next.t(`proposals:finding.${id}`, { title: field ?? "", cycle: params?.cycle ?? "" });
}

function messagesOf(issues: Finding[]): ReactNode {
  return [...new Set(issues.map(findingText))].map((message) => <p key={message}>{message}</p>);
}

export function Checklist({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const validation = useIssues(proposal);
  const count = validation.data?.issues.filter(({ level }) => level === "error").length;
  const summary = count === 0 ? t("checks.ready") : count && t("checks.blocked", { count });
  return (
    <Section title={t("checks.title")} description={summary || undefined}>
      <Loaded query={validation}>
        {({ issues }) => (
          <ul className="card divide-y">
            {TOPICS.map((topic) => {
              // The server lists errors first, then warnings, then notes.
              const found = issues.filter(({ id }) => TOPIC_OF[id] === topic);
              const level = found[0]?.level ?? "passed";
              const { Icon, colour } = LOOKS[level];
              return (
                <li key={topic} className="flex gap-2 px-3 py-2">
                  <Icon role="img" aria-label={t(`checks.level.${level}`)} className={cn("mt-0.5", colour)} />
                  <div className="min-w-0 flex-1">
                    {t(`checks.topics.${topic}`)}
                    <Fold height={96}>
                      <div className="text-muted text-xs *:mt-1">{messagesOf(found)}</div>
                    </Fold>
                    {found.some(({ id }) => id === "E5") &&
                      proposal.inputs.map(({ uuid }) => (
                        <UnfinishedElaboration key={uuid} ideaUuid={uuid} isOneOfSeveral={proposal.inputs.length > 1} />
                      ))}
                  </div>
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

/** What a reviewer should know of the checks. */
export function Warnings({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();
  const issues = useIssues(proposal).data?.issues.filter(({ level }) => level !== "info") ?? [];
  return (
    issues.length > 0 && (
      <Notice tone="amber" role="note" aria-label={t("checks.warnings")}>
        <Fold height={100}>{messagesOf(issues)}</Fold>
      </Notice>
    )
  );
}
