import { useRead } from "../api/hooks.ts";
import type { AgentState } from "./types.ts";

/** Only the person's own agents have one. */
export function useAgentState(agentUuid: string | undefined): AgentState | undefined {
  return useRead("listAgentStates", {}).data?.agents.find(({ uuid }) => uuid === agentUuid);
}
