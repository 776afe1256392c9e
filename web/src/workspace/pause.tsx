import { Coins, Play, X } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite, write } from "../api/hooks.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { confirm, openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BudgetField, budgetOf, useAgentState } from "./budget.tsx";
import type { AgentState, Conversation, DecisionProps } from "./types.ts";
import { useWords } from "./words.ts";

export function PauseNotice({ conversation: { agent, pause } }: { conversation: Conversation }): ReactNode {
  const t = useWords();
  return (
    pause && (
      <Notice tone={pause.reason === "person" ? "gray" : "amber"}>
        {t(`pause.${pause.reason}`, { name: agent.name })}
        {pause.detail && <p className="mt-1 line-clamp-6 whitespace-pre-wrap font-mono text-xs">{pause.detail}</p>}
      </Notice>
    )
  );
}

export function PauseButtons({ conversation, hasKeys, onDecided }: DecisionProps): ReactNode {
  const t = useWords();
  const { uuid: conversationUuid, pause, waiting } = conversation;
  const agent = useAgentState(conversation.agent.uuid);
  const resume = useWrite("resumeConversation", { onDone: () => onDecided?.() });
  const dismiss = useWrite("dismissPause", { onDone: () => onDecided?.() });
  const dropped = waiting.filter(({ needsConsent }) => !needsConsent).length;
  const key = (name: string): string | undefined => (hasKeys ? name : undefined);

  function askToDismiss(): void {
    confirm({
      title: t("pause.dismissTitle"),
      description: t("pause.dismissText", { count: dropped }),
      action: t("pause.dismiss"),
      onSubmit: () => write("dismissPause", { conversationUuid }, onDecided),
    });
  }

  return (
    <>
      <KeyedButton
        icon={X}
        keys={key("d")}
        pending={dismiss.isPending}
        onPress={dropped > 0 ? askToDismiss : () => dismiss.mutate({ conversationUuid })}
      >
        {t("pause.dismiss")}
      </KeyedButton>
      {pause?.reason === "token_budget" && agent ? (
        <KeyedButton
          variant="primary"
          icon={Coins}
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
          {t("pause.resume")}
        </KeyedButton>
      )}
    </>
  );
}

/** A budget above what is spent lifts the pause by itself. */
function BudgetDialog({ agent, onSaved }: { agent: AgentState; onSaved?(): void }): ReactNode {
  const t = useWords();
  const { values, bind } = useFields({ budget: String(agent.dailyTokenBudget ?? "") });

  function save(): Promise<unknown> {
    return write("setWakeSettings", { agentUuid: agent.uuid, dailyTokenBudget: budgetOf(values.budget) }, onSaved);
  }

  return (
    <FormDialog title={t("pause.raise")} action={t("pause.raiseAction")} onSubmit={save}>
      <BudgetField agent={agent} min={agent.tokensToday + 1} {...bind("budget")} />
    </FormDialog>
  );
}
