import type { ComponentProps, ReactNode } from "react";
import { defaultPrefix } from "../../../src/contract/default-prefix.ts";
import { parsePrefix, recordKey } from "../../../src/contract/keys.ts";
import { useRead } from "../api/hooks.ts";
import { Field, Input } from "../ui/fields.tsx";
import { useWords } from "./words.ts";

type InputProps = ComponentProps<"input"> & { value: string };

function PrefixInput(props: InputProps): ReactNode {
  return <Input autoCapitalize="characters" spellCheck={false} className="max-w-40 uppercase" {...props} />;
}

/** Left empty, it shows the prefix that the server will make from the name. */
export function NewPrefixField({ projectName, ...input }: InputProps & { projectName: string }): ReactNode {
  const t = useWords();
  const prefixes = useRead("listPrefixes", {}).data?.prefixes ?? [];
  const taken = new Set(prefixes.filter(({ projectUuid }) => projectUuid).map(({ prefix }) => prefix));
  const suggested = defaultPrefix(projectName, taken);
  const key = recordKey(parsePrefix(input.value) ?? suggested, 1);
  return (
    <Field label={t("prefix.label")} hint={t("prefix.newHint", { key })} optional>
      <PrefixInput placeholder={suggested} {...input} />
    </Field>
  );
}

export function PrefixField({ saved, ...input }: InputProps & { saved: string }): ReactNode {
  const t = useWords();
  const key = recordKey(parsePrefix(input.value) ?? saved, 42);
  return (
    <Field label={t("prefix.label")} hint={t("prefix.hint", { key })}>
      <PrefixInput required {...input} />
    </Field>
  );
}
