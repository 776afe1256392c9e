import { t } from "i18next";
import { type ReactNode, use } from "react";
import { attemptKey, type WorkUnderWay } from "../../../src/contract/work-under-way.ts";
import { hasCode } from "../api/client.ts";
import { write } from "../api/hooks.ts";
import type { Input, OperationName, Result } from "../api/types.ts";
import { DialogControls, FormDialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useWords } from "./words.ts";
import { WorkNotice } from "./work-notice.tsx";

/** The writes that can end an agent's attempt. */
export type StoppingWrite = {
  [Name in OperationName]: "mayEnd" extends keyof Input<Name> ? Name : never;
}[OperationName];

interface StopDialogProps {
  attempts: WorkUnderWay[];
  onAnswer(agrees: boolean): void;
}

function StopDialog({ attempts, onAnswer }: StopDialogProps): ReactNode {
  const t = useWords();
  const controls = use(DialogControls);
  const [first, second] = attempts;

  function close(): void {
    controls.close();
    onAnswer(false);
  }

  return (
    <DialogControls value={{ ...controls, close }}>
      <FormDialog
        title={first && !second ? t("title", { name: first.agent.name }) : t("titleOfMany", { total: attempts.length })}
        action={t("action")}
        danger
        onSubmit={() => onAnswer(true)}
      >
        <WorkNotice attempts={attempts} />
      </FormDialog>
    </DialogControls>
  );
}

/** Only the first answer counts, so the closing that follows a yes does not take it back. */
function agreesToStop(attempts: WorkUnderWay[]): Promise<boolean> {
  return new Promise((onAnswer) => {
    addEventListener("popstate", () => onAnswer(false), { once: true });
    openDialog(<StopDialog attempts={attempts} onAnswer={onAnswer} />);
  });
}

/**
 * `write`, but it asks before it ends an attempt that is not in the input's `mayEnd`. The server says which those are,
 * so a claim that the page has not heard of yet counts too. Resolves to false if the person leaves the work running.
 */
export async function writeAskingFirst<Name extends StoppingWrite>(
  name: Name,
  input: Input<Name>,
  onDone?: (result: Result<Name>) => unknown,
): Promise<boolean> {
  try {
    await write(name, { mayEnd: [], ...input }, onDone);
    return true;
  } catch (error) {
    if (!hasCode(error, "WORK_UNDER_WAY")) throw error;
    const attempts = error.details.attempts as WorkUnderWay[];
    if (!(await agreesToStop(attempts))) return false;
    return writeAskingFirst(name, { ...input, mayEnd: attempts.map(attemptKey) }, onDone);
  }
}

/** For a form that holds text: it stays open if the person leaves the work running. */
export function stayIfDeclined(isWritten: boolean): void {
  if (!isWritten) throw new Error(t("stopping:declined"));
}
