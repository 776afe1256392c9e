import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { usePages } from "../api/hooks.ts";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { formatSpentToday } from "./budget.tsx";
import { Hosts } from "./hosts.tsx";
import { WorkspaceLink } from "./link.tsx";
import { StartHint } from "./start-hint.tsx";
import { StateBadge } from "./state-badge.tsx";
import type { AgentState } from "./types.ts";
import { Spent } from "./usage.tsx";
import { LimitBadge, limitedUntil } from "./usage-limit.tsx";
import { useWords } from "./words.ts";

/** So many agents start with their conversations showing. */
const UNFOLDED = 4;

export function AgentList({ agents }: { agents: AgentState[] }): ReactNode {
  const t = useWords();
  const groups = {
    online: agents.filter(({ online }) => online),
    offline: agents.filter(({ online }) => !online),
  };
  return (
    <div className="mx-auto flex max-w-3xl flex-col gap-6 p-4 md:p-6">
      {groups.online.length === 0 && <StartHint className="px-0 pb-0" />}
      {(["online", "offline"] as const).map(
        (group) =>
          groups[group].length > 0 && (
            <Section key={group} title={t(`agents.${group}`)}>
              <ul className="card divide-y">
                {groups[group].map((agent, index) => (
                  <AgentItem key={agent.uuid} agent={agent} startsOpen={agent.online && index < UNFOLDED} />
                ))}
              </ul>
            </Section>
          ),
      )}
    </div>
  );
}

function AgentItem({ agent, startsOpen }: { agent: AgentState; startsOpen: boolean }): ReactNode {
  const t = useWords();
  const { uuid, name, hosts, running, queued, isBudgetSpent } = agent;
  const [isOpen, setOpen] = useState(startsOpen);
  const spent = formatSpentToday(agent);
  return (
    <li aria-label={name}>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex w-full items-start gap-2.5 rounded-lg px-3 py-2.5 text-left -outline-offset-2"
      >
        <ChevronRight className={cn("mt-1.5 text-muted transition-transform", isOpen && "rotate-90")} />
        <Avatar actor={{ type: "agent", name }} className="size-7" />
        <span className="min-w-0 flex-1">
          <span className="flex min-h-7 flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{name}</span>
            {running > 0 && <Badge tone="blue">{t("agents.running", { count: running })}</Badge>}
            {queued > 0 && <Badge tone="violet">{t("agents.queued", { count: queued })}</Badge>}
            <LimitBadge until={limitedUntil(agent)} />
            {isBudgetSpent && <Badge tone="amber">{t("agents.budgetSpent")}</Badge>}
            <span className="text-muted text-xs tabular-nums max-sm:w-full sm:ml-auto">
              {spent && t("agents.today", { spent })}
            </span>
          </span>
          <Hosts hosts={hosts} />
        </span>
      </button>
      {isOpen && <Conversations agentUuid={uuid} />}
    </li>
  );
}

function Conversations({ agentUuid }: { agentUuid: string }): ReactNode {
  const t = useWords();
  const query = usePages("listConversations", { agentUuid, pageSize: 5 });
  return (
    <div className="px-1.5 pb-2 sm:pl-17">
      <Loaded query={query}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="px-2 text-muted">{t("agents.none")}</p>
          ) : (
            <ul aria-label={t("agents.conversations")}>
              {rows.map(({ uuid, entityKey, title, projectName, state, kind, usage, seconds, turns, updatedAt }) => (
                <li key={uuid}>
                  <WorkspaceLink
                    replace
                    show={{ workspace: "agents", conversation: uuid }}
                    className="grid grid-cols-[minmax(0,1fr)_auto] justify-items-end gap-x-3 rounded-md px-2 py-1.5 hover:bg-subtle aria-[current=page]:bg-subtle"
                  >
                    <span className="w-full truncate font-medium">
                      <KeyedTitle recordKey={entityKey} title={title} />
                    </span>
                    <StateBadge state={state} kind={kind} />
                    <span className="w-full truncate text-muted text-xs">
                      {projectName} · <Spent usage={usage} seconds={seconds} turns={turns} />
                    </span>
                    <Time value={updatedAt} className="text-muted text-xs" />
                  </WorkspaceLink>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <Button variant="ghost" size="sm" pending={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t("ui:loadMore")}
        </Button>
      )}
    </div>
  );
}
