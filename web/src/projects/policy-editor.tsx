import type { ReactNode } from "react";
import { APPROVERS, type Policy, VERIFIERS } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { Checkbox, Field, optionsOf, Select } from "../ui/fields.tsx";
import { NumberInput, numberOrNone } from "../ui/number-input.tsx";
import { Section } from "../ui/page.tsx";
import { SettingsForm } from "./settings-form.tsx";
import { useWords } from "./words.ts";

const DECIDERS = { verifier: VERIFIERS, approver: APPROVERS };

export function PolicyEditor({ project: { uuid, policy } }: { project: Result<"getProject"> }): ReactNode {
  const t = useWords();
  const decider = (value: Policy["verifier"]): string => t(`policy.decider.${value}`);
  const look = (key: keyof Policy): { label: string } => ({ label: t(`policy.${key}.label`) });
  const fields = useEdit(
    { ...policy, maxReviewRounds: String(policy.maxReviewRounds), leaseSeconds: String(policy.leaseSeconds) },
    `policy.${uuid}`,
    {
      verifier: { ...look("verifier"), describe: decider },
      approver: { ...look("approver"), describe: decider },
      requireVerdict: look("requireVerdict"),
      autoBuild: look("autoBuild"),
      maxReviewRounds: look("maxReviewRounds"),
      leaseSeconds: look("leaseSeconds"),
    },
  );
  const { values, edits, expected, bind, set } = fields;
  const change = {
    ...edits,
    maxReviewRounds: numberOrNone(edits.maxReviewRounds),
    leaseSeconds: numberOrNone(edits.leaseSeconds),
  };
  const hints = {
    verifier: t(`policy.verifier.${values.verifier}`),
    approver: t(`policy.approver.${values.approver}`),
  };
  return (
    <Section title={t("policy.title")} description={t("policy.hint")}>
      <SettingsForm
        action={t("policy.save")}
        fields={fields}
        errorsUnder="policy"
        onSave={() => write("updateProject", { projectUuid: uuid, policy: change, expected })}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          {(["verifier", "approver"] as const).map((key) => (
            <Field key={key} label={t(`policy.${key}.label`)} hint={hints[key]}>
              <Select {...bind(key)}>{optionsOf(DECIDERS[key], decider)}</Select>
            </Field>
          ))}
        </div>
        <Checkbox
          label={<span className="font-medium">{t("policy.requireVerdict.label")}</span>}
          hint={t("policy.requireVerdict.hint")}
          checked={values.requireVerdict}
          onChange={(event) => set({ requireVerdict: event.target.checked })}
        />
        <p className="border-b pb-4 text-muted text-xs">{t("policy.guarded")}</p>
        <Checkbox
          label={<span className="font-medium">{t("policy.autoBuild.label")}</span>}
          hint={t("policy.autoBuild.hint")}
          checked={values.autoBuild}
          onChange={(event) => set({ autoBuild: event.target.checked })}
        />
        <div className="grid gap-4 sm:grid-cols-2">
          {(["maxReviewRounds", "leaseSeconds"] as const).map((key) => (
            <Field key={key} label={t(`policy.${key}.label`)} hint={t(`policy.${key}.hint`)}>
              <NumberInput required isWhole {...bind(key)} />
            </Field>
          ))}
        </div>
      </SettingsForm>
    </Section>
  );
}
