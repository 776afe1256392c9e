import { Unplug, Wallet } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Budget } from "../../../src/contract/host-protocol.ts";
import { Stops } from "../delivery/stops.tsx";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BudgetFields, budgetIn, errorsIn, formatBudgetUse, textOf } from "../workspace/budget.tsx";
import type { AgentState, BudgetUse } from "../workspace/types.ts";
import { useWords } from "./words.ts";

export type Nudge = "develop" | "yolo";

interface NudgeDialogProps {
  nudge: Nudge;
  ideaUuid: string;
  agentName: string;
  /** Only if it is the person's own. */
  agent: AgentState | undefined;
  /** That of the last press. */
  earlier: BudgetUse | null | undefined;
  offline: string | false;
  onSubmit(budget: Budget | undefined): unknown;
}

/** Yolo's confirmation, and Start Development with a budget. */
export function NudgeDialog(props: NudgeDialogProps): ReactNode {
  const { nudge, ideaUuid, agentName: name, agent, earlier, offline, onSubmit } = props;
  const t = useWords();
  const fields = useFields(textOf(earlier), `budget.${ideaUuid}`);
  const { values, set } = fields;
  const [wasAskedFor, setAskedFor] = useState(false);
  const errors = errorsIn(values);
  const hasFields = nudge === "develop" || wasAskedFor || earlier || values.usd || values.tokens;

  function budgetPart(): ReactNode {
    if (earlier && !agent) return <Notice icon={Wallet}>{t("budget.stays", { use: formatBudgetUse(earlier) })}</Notice>;
    if (!hasFields)
      return (
        <Button variant="ghost" size="sm" icon={Wallet} onClick={() => setAskedFor(true)} className="-ml-2 self-start">
          {t("budget.set")}
        </Button>
      );
    return (
      <>
        {earlier && <Notice icon={Wallet}>{t("budget.replaces", { use: formatBudgetUse(earlier) })}</Notice>}
        <BudgetFields
          per="press"
          agent={agent}
          values={values}
          errors={errors}
          autoFocus={wasAskedFor}
          onChange={set}
        />
        <p className="text-muted text-xs">{t("budget.hint")}</p>
      </>
    );
  }

  return (
    <FormDialog
      title={t(`${nudge}.title`)}
      description={t(`${nudge}.text`, { name })}
      action={t(`${nudge}.action`)}
      draft={fields}
      disabledReason={errors.usd ?? errors.tokens}
      onSubmit={() => onSubmit(budgetIn(values))}
    >
      {offline && <Notice icon={Unplug}>{offline}</Notice>}
      <Stops ideaUuid={ideaUuid} mandate={nudge === "yolo" ? "yolo_requested" : "start_development"} />
      {budgetPart()}
    </FormDialog>
  );
}
