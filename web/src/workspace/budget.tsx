import type { ComponentProps, ReactNode } from "react";
import { useRead } from "../api/hooks.ts";
import { Field, Input } from "../ui/fields.tsx";
import type { AgentState } from "./types.ts";
import { useWords } from "./words.ts";

/** Only the person's own agents have one. */
export function useAgentState(agentUuid: string): AgentState | undefined {
  return useRead("listAgentStates", {}).data?.agents.find(({ uuid }) => uuid === agentUuid);
}

export function budgetOf(text: string): number | null {
  return text === "" ? null : Number(text);
}

export function BudgetField({ agent, ...input }: { agent: AgentState } & ComponentProps<"input">): ReactNode {
  const t = useWords();
  return (
    <Field label={t("settings.budget")} hint={t("settings.budgetHint", { count: agent.tokensToday })}>
      <Input type="number" min={1} placeholder={t("settings.noBudget")} {...input} />
    </Field>
  );
}
