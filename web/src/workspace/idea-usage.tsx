import { SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { useAll, useRead } from "../api/hooks.ts";
import { ActorName } from "../ui/avatar.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { WorkspaceLink } from "./link.tsx";
import { StateBadge } from "./state-badge.tsx";
import { Spent } from "./usage.tsx";
import { useWords } from "./words.ts";

/** What each agent has spent on an idea, with the way to the person's own conversations about it. */
export function IdeaUsage({ ideaUuid }: { ideaUuid: string }): ReactNode {
  const t = useWords();
  const total = useRead("getIdeaUsage", { ideaUuid }).data;
  const mine = useAll("listConversations", { entityUuid: ideaUuid }).data ?? [];
  if (!total?.turns) return null;

  return (
    <Section title={t("usage.title")} actions={total.agents.length > 1 && <Spent {...total} />}>
      <ul className="card divide-y">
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
