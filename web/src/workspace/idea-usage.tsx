import { SquareTerminal, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { useAll, useRead } from "../api/hooks.ts";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { formatBudgetUse } from "./budget.tsx";
import { WorkspaceLink } from "./link.tsx";
import { StateBadge } from "./state-badge.tsx";
import type { BudgetUse } from "./types.ts";
import { Spent } from "./usage.tsx";
import { useWords } from "./words.ts";

/** An idea's budget, and what each agent has spent on it, with the way to the person's own conversations about it. */
export function IdeaUsage({ ideaUuid }: { ideaUuid: string }): ReactNode {
  const t = useWords();
  const total = useRead("getIdeaUsage", { ideaUuid }).data;
  const mine = useAll("listConversations", { entityUuid: ideaUuid }).data ?? [];
  if (!total?.turns && !total?.budget) return null;

  return (
    <Section title={t("usage.title")} actions={total.agents.length > 1 && <Spent {...total} />}>
      <ul className="card divide-y">
        {total.budget && <BudgetRow budget={total.budget} />}
        {total.agents.map(({ agent, ...spent }) => {
          const conversation = mine.find((one) => one.agent.uuid === agent.uuid);
          return (
            <li key={agent.uuid} className="flex min-h-11 items-center gap-3 py-1.5 pr-2 pl-3">
              <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
                <ActorName actor={agent} />
                {conversation && conversation.state !== "idle" && (
                  <StateBadge state={conversation.state} kind={conversation.kind} />
                )}
                <Spent {...spent} className="max-sm:w-full sm:ml-auto" />
              </span>
              {conversation && (
                <WorkspaceLink
                  show={{ workspace: "room", conversation: conversation.uuid }}
                  aria-label={t("usage.watchLabel", { name: agent.name })}
                  className={buttonClass({ size: "sm" })}
                >
                  <SquareTerminal className="size-3.5" />
                  {t("usage.watch")}
                </WorkspaceLink>
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function BudgetRow({ budget }: { budget: BudgetUse }): ReactNode {
  const t = useWords();
  const { usd, tokens, spentUsd, spentTokens } = budget;
  const share = Math.max(usd ? spentUsd / usd : 0, tokens ? spentTokens / tokens : 0);
  return (
    <li className="flex flex-col gap-2 px-3 py-2.5">
      <span className="flex flex-wrap items-center gap-x-2">
        <Wallet className="mx-0.5 text-muted" />
        {t("budget.title")}
        {share >= 1 && <Badge tone="amber">{t("budget.spent")}</Badge>}
        <span className="ml-auto text-muted text-xs tabular-nums">{formatBudgetUse(budget)}</span>
      </span>
      <span aria-hidden className="h-1.5 overflow-hidden rounded-full bg-line">
        <span
          className={cn("block h-full max-w-full", share >= 1 ? "bg-amber" : "bg-primary")}
          style={{ width: `${share * 100}%` }}
        />
      </span>
    </li>
  );
}
