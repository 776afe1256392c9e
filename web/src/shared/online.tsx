import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useRead } from "../api/hooks.ts";

/** Whether a host is ready to run the agent. Undefined until that is known, and without an agent. */
export function useIsOnline(agentUuid: string | undefined): boolean | undefined {
  const online = useRead("listOnlineAgents", agentUuid ? {} : null).data?.agentUuids;
  return agentUuid ? online?.includes(agentUuid) : undefined;
}

/** Says nothing of an agent that is offline, which is the usual state of one that its owner runs by hand. */
export function OnlineBadge({ agentUuid }: { agentUuid: string }): ReactNode {
  const { t } = useTranslation("editor");
  return (
    useIsOnline(agentUuid) && (
      <span className="flex shrink-0 items-center gap-1.5 font-normal text-green text-xs">
        <span className="size-1.5 rounded-full bg-green" />
        {t("online")}
      </span>
    )
  );
}
