import { Play, Wallet, X } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite, write } from "../api/hooks.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BudgetFields, dailyBudgetOf, errorsIn, formatBudgetUse, formatSpentToday, textOf } from "./budget.tsx";
import { parseTokens, parseUsd } from "./budget-text.ts";
import type { AgentState, DecisionProps } from "./types.ts";
import { useAgentState } from "./use-agent-state.ts";
import { useWords } from "./words.ts";

export function PauseNotice({ conversation: { agent, pause }, standsForOthers }: DecisionProps): ReactNode {
  const t = useWords();
  const state = useAgentState(agent.uuid);
  if (!pause) return null;
  const { reason, detail, others, budget } = pause;
  const spent = budget ? formatBudgetUse(budget) : reason === "token_budget" && state && formatSpentToday(state);
  return (
    <Notice tone={reason === "person" ? "gray" : "amber"}>
      {others > 0 && standsForOthers && <p className="font-medium">{t("pause.oneCause", { count: others + 1 })}</p>}
      <p>{t(`pause.${reason}`, { name: agent.name })}</p>
      {spent && <p className="tabular-nums">{t("pause.spent", { spent })}</p>}
      {detail && <p className="mt-1 line-clamp-6 whitespace-pre-wrap font-mono text-xs">{detail}</p>}
      {others > 0 && !standsForOthers && <p className="mt-1 font-medium">{t("pause.others", { count: others })}</p>}
    </Notice>
  );
}

export function PauseButtons({ conversation, hasKeys, standsForOthers, onDecided }: DecisionProps): ReactNode {
  const t = useWords();
  const { uuid: conversationUuid, pause, waiting } = conversation;
  const agent = useAgentState(conversation.agent.uuid);
  const resume = useWrite("resumeConversation", { onDone: () => onDecided?.() });
  const dismiss = useWrite("dismissPause", { onDone: () => onDecided?.() });
  const jobs = 1 + (pause?.others ?? 0);
  const withOthers = Boolean(standsForOthers) && jobs > 1;
  const dropped = waiting.filter(({ needsConsent }) => !needsConsent).length;
  const consequences = [
    withOthers ? t("pause.dismissAllText", { count: jobs }) : dropped > 0 && t("pause.dismissText", { count: dropped }),
    pause?.reason === "person" && t("pause.dismissFrees"),
  ].filter(Boolean);
  const key = (name: string): string | undefined => (hasKeys ? name : undefined);

  function askToDismiss(): void {
    confirm({
      title: withOthers ? t("pause.dismissAllTitle", { count: jobs }) : t("pause.dismissTitle"),
      description: consequences.join(" "),
      action: t("pause.dismiss"),
      onSubmit: () => write("dismissPause", { conversationUuid, withOthers }, onDecided),
    });
  }

  return (
    <>
      <KeyedButton
        icon={X}
        keys={key("d")}
        pending={dismiss.isPending}
        onPress={consequences.length > 0 ? askToDismiss : () => dismiss.mutate({ conversationUuid })}
      >
        {withOthers ? t("pause.dismissAll", { count: jobs }) : t("pause.dismiss")}
      </KeyedButton>
      {pause?.reason === "token_budget" && agent ? (
        <KeyedButton
          variant="primary"
          icon={Wallet}
          keys={key("b")}
          onPress={() => openDialog(<BudgetDialog agent={agent} onSaved={onDecided} />)}
        >
          {t("pause.raise")}
        </KeyedButton>
      ) : (
        <KeyedButton
          variant="primary"
          icon={Play}
          keys={key("r")}
          pending={resume.isPending}
          onPress={() => resume.mutate({ conversationUuid })}
        >
          {jobs > 1 ? t("pause.resumeAll", { count: jobs }) : t("pause.resume")}
        </KeyedButton>
      )}
    </>
  );
}

/** A budget above what is spent lifts the pause by itself. */
function BudgetDialog({ agent, onSaved }: { agent: AgentState; onSaved?(): void }): ReactNode {
  const t = useWords();
  const day = dailyBudgetOf(agent);
  const fields = useFields(textOf(day), `dailyBudget.${agent.uuid}`);
  const { values, set } = fields;
  const errors = errorsIn(values, day);

  function save(): Promise<unknown> {
    const budgets = { dailyUsdBudget: parseUsd(values.usd), dailyTokenBudget: parseTokens(values.tokens) };
    return write("setWakeSettings", { agentUuid: agent.uuid, ...budgets }, onSaved);
  }

  return (
    <FormDialog
      title={t("pause.raise")}
      action={t("pause.raiseAction")}
      disabledReason={errors.usd ?? errors.tokens}
      draft={fields}
      onSubmit={save}
    >
      <BudgetFields per="day" agent={agent} values={values} errors={errors} onChange={set} />
    </FormDialog>
  );
}
