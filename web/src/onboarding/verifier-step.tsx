import { type ReactNode, useState } from "react";
import { SETUP_GRANTS } from "../../../src/contract/setup.ts";
import { clipTitle } from "../../../src/contract/text.ts";
import { write } from "../api/hooks.ts";
import type { Agent } from "../settings/grants.ts";
import { Radio } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { StepCard, StepForm } from "./frame.tsx";
import { useWords } from "./words.ts";

const CHOICES = ["agent", "me"] as const;

interface VerifierStepProps {
  agent: Agent;
  /** On the way back, the reviewer that this step made. */
  reviewer: Agent | undefined;
  choseMe: boolean;
  onChosen(reviewer: Agent | undefined): Promise<void>;
  onBack(): void;
}

export function VerifierStep({ agent, reviewer, choseMe, onChosen, onBack }: VerifierStepProps): ReactNode {
  const t = useWords();
  const [choice, setChoice] = useState<(typeof CHOICES)[number]>(choseMe ? "me" : "agent");
  const reviewerName = reviewer?.name ?? t("verifier.name", { agent: clipTitle(agent.name) });
  const names = { agent: agent.name, reviewer: reviewerName };

  async function submit(): Promise<void> {
    if (choice === "agent")
      return onChosen(reviewer ?? (await write("createAgent", { name: reviewerName, ...SETUP_GRANTS.reviewer })));
    // A client may have its key already, and would go on verifying.
    if (reviewer) await write("deleteAgent", { agentUuid: reviewer.uuid });
    return onChosen(undefined);
  }

  return (
    <StepCard title={t("verifier.title")} text={t("verifier.text", names)}>
      <StepForm action={t("next")} onSubmit={submit} onBack={onBack}>
        <fieldset aria-label={t("verifier.title")} className="grid min-w-0 gap-2">
          {CHOICES.map((each) => (
            <Radio
              key={each}
              name="verifier"
              label={<span className="font-medium">{t(`verifier.${each}.label`)}</span>}
              hint={t(`verifier.${each}.hint`, names)}
              checked={each === choice}
              onChange={() => setChoice(each)}
              className="wrap-anywhere rounded-md border px-3 py-2.5 has-checked:border-primary has-checked:bg-accent-soft"
            />
          ))}
        </fieldset>
        {reviewer && choice === "me" && <Notice tone="amber">{t("verifier.deletes", names)}</Notice>}
      </StepForm>
    </StepCard>
  );
}
