import { Hand, Link2, type LucideIcon, Unplug, UserRound, Wallet } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { StopList } from "../delivery/stops.tsx";
import type { Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BudgetFields, budgetIn, errorsIn, reportsNoMoney, textOf } from "../workspace/budget.tsx";
import type { Selected } from "./selection.ts";
import { useWords } from "./words.ts";

type Outlook = Result<"previewTaskDevelopment">;

const GROUPS = [
  { name: "dependencies", icon: Link2, tone: "gray" },
  { name: "needPerson", icon: Hand, tone: "amber" },
  { name: "ofAbsentAgents", icon: Unplug, tone: "amber" },
  { name: "ofOthers", icon: UserRound, tone: "amber" },
] as const satisfies { name: keyof Outlook; icon: LucideIcon; tone: Tone }[];

/** Says what the press would build and where it would wait, and takes its budget. */
export function StartDialog({ selected, onStarted }: { selected: Selected; onStarted?(): void }): ReactNode {
  const t = useWords();
  const preview = useRead("previewTaskDevelopment", selected);
  const outlook = preview.data;
  const fields = useFields(textOf(null), `budget.${selected.projectUuid}`);
  const { values, set } = fields;
  const [wasAskedFor, setAskedFor] = useState(false);
  const errors = errorsIn(values);
  const agent = useRead("listAgentStates", {}).data?.agents.find(reportsNoMoney);
  const unready = outlook ? outlook.tasks === 0 && t("start.nothing") : t("start.checking");

  function start(): Promise<unknown> {
    return write("startTaskDevelopment", { ...selected, budget: budgetIn(values) }, ({ tasks: count }) => {
      toast.success(t("start.done", { count }));
      onStarted?.();
    });
  }

  return (
    <FormDialog
      title={t("start.title", { count: outlook?.tasks || selected.taskUuids.length })}
      description={t("start.text")}
      action={t("start.action")}
      draft={fields}
      disabledReason={unready || (errors.usd ?? errors.tokens)}
      onSubmit={start}
    >
      <Loaded query={preview}>{(data) => <Warnings outlook={data} />}</Loaded>
      {wasAskedFor || outlook?.budgeted || values.usd || values.tokens ? (
        <>
          <BudgetFields per="press" {...{ agent, values, errors }} autoFocus={wasAskedFor} onChange={set} />
          <p className="text-muted text-xs">{t("start.budgetHint")}</p>
        </>
      ) : (
        <Button variant="ghost" size="sm" icon={Wallet} onClick={() => setAskedFor(true)} className="-ml-2 self-start">
          {t("start.setBudget")}
        </Button>
      )}
    </FormDialog>
  );
}

function Warnings({ outlook }: { outlook: Outlook }): ReactNode {
  const t = useWords();
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {GROUPS.map(({ name, ...look }) => {
        const { total, rows } = outlook[name];
        return (
          total > 0 && (
            <Notice key={name} {...look}>
              <p className="font-medium">{t(`start.${name}`, { count: total })}</p>
              <ul>
                {rows.map(({ uuid, key, title }) => (
                  <li key={uuid} title={title} className="truncate">
                    <span className="tabular-nums">{key}</span> {title}
                  </li>
                ))}
                {total > rows.length && <li>{t("start.more", { total: total - rows.length })}</li>}
              </ul>
            </Notice>
          )
        );
      })}
      {outlook.tasks === 0 ? (
        <Notice>{t("start.nothing")}</Notice>
      ) : (
        <StopList mandate="start_development" stops={outlook.stops} />
      )}
      {outlook.budgeted > 0 && <Notice icon={Wallet}>{t("start.budgeted", { count: outlook.budgeted })}</Notice>}
    </div>
  );
}
