import type { ReactNode } from "react";
import { APPROVERS, VERIFIERS } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Checkbox, Field, Input, optionsOf, Select } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { useFields } from "../ui/use-fields.ts";
import { SettingsForm } from "./settings-form.tsx";
import { useWords } from "./words.ts";

const DECIDERS = { verifier: VERIFIERS, approver: APPROVERS };

export function PolicyEditor({ project: { uuid, policy } }: { project: Result<"getProject"> }): ReactNode {
  const t = useWords();
  const fields = useFields({
    ...policy,
    maxReviewRounds: String(policy.maxReviewRounds),
    leaseSeconds: String(policy.leaseSeconds),
  });
  const { values, edits, bind, set } = fields;
  const asNumber = (text?: string): number | undefined => (text === undefined ? undefined : Number(text));
  const change = {
    ...edits,
    maxReviewRounds: asNumber(edits.maxReviewRounds),
    leaseSeconds: asNumber(edits.leaseSeconds),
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
        onSave={() => write("updateProject", { projectUuid: uuid, policy: change })}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          {(["verifier", "approver"] as const).map((key) => (
            <Field key={key} label={t(`policy.${key}.label`)} hint={hints[key]}>
              <Select {...bind(key)}>{optionsOf(DECIDERS[key], (decider) => t(`policy.decider.${decider}`))}</Select>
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
              <Input required type="number" min={0} {...bind(key)} />
            </Field>
          ))}
        </div>
      </SettingsForm>
    </Section>
  );
}
