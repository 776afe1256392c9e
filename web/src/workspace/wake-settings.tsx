import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { Part } from "../settings/part.tsx";
import { Button } from "../ui/button.tsx";
import { Checkbox, Field } from "../ui/fields.tsx";
import { Form, SubmitButton, useDiscard } from "../ui/form.tsx";
import { NumberInput, numberOrNone } from "../ui/number-input.tsx";
import { toast } from "../ui/toast.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BudgetFields, dailyBudgetOf, errorsIn, textOf } from "./budget.tsx";
import { parseTokens, parseUsd } from "./budget-text.ts";
import { Hosts } from "./hosts.tsx";
import type { AgentState } from "./types.ts";
import { useAgentState } from "./use-agent-state.ts";
import { useWords } from "./words.ts";

/** An agent's hosts and limits, under it in Settings. */
export function WakeSettings({ agentUuid }: { agentUuid: string }): ReactNode {
  const t = useWords();
  const agent = useAgentState(agentUuid);
  return (
    agent && (
      <Part title={t("settings.title")}>
        <Hosts hosts={agent.hosts} />
        {!agent.online && (
          <p className="text-muted">
            {t("settings.offline")} <code className="rounded bg-subtle px-1 text-fg text-xs">chorus daemon</code>
          </p>
        )}
        <Limits agent={agent} />
      </Part>
    )
  );
}

function Limits({ agent }: { agent: AgentState }): ReactNode {
  const t = useWords();
  const fields = useFields(
    {
      ...textOf(dailyBudgetOf(agent)),
      turnMinutes: String(agent.turnMinutes),
      openToCompany: agent.openToCompany,
    },
    `limits.${agent.uuid}`,
  );
  const { values, edits, isEdited, bind, set } = fields;
  const discard = useDiscard(fields);
  const errors = errorsIn(values);

  async function save(): Promise<void> {
    const { usd, tokens, turnMinutes, openToCompany } = edits;
    await write("setWakeSettings", {
      agentUuid: agent.uuid,
      dailyUsdBudget: usd === undefined ? undefined : parseUsd(usd),
      dailyTokenBudget: tokens === undefined ? undefined : parseTokens(tokens),
      turnMinutes: numberOrNone(turnMinutes),
      openToCompany,
    });
    toast.success(t("settings.saved"));
  }

  return (
    <Form
      blocked={errors.usd ?? errors.tokens ?? !isEdited}
      draft={fields}
      onSubmit={save}
      className="mt-3 gap-3"
      footer={
        isEdited && (
          <>
            <Button size="sm" onClick={discard}>
              {t("ui:cancel")}
            </Button>
            <SubmitButton size="sm">{t("ui:save")}</SubmitButton>
          </>
        )
      }
    >
      <BudgetFields per="day" agent={agent} values={values} errors={errors} onChange={set} />
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label={t("settings.minutes")} hint={t("settings.minutesHint")}>
          <NumberInput required isWhole {...bind("turnMinutes")} />
        </Field>
      </div>
      <Checkbox
        label={t("settings.open")}
        hint={t("settings.openHint")}
        checked={values.openToCompany}
        onChange={(event) => set({ openToCompany: event.target.checked })}
      />
    </Form>
  );
}
