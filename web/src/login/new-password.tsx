import { type ReactNode, useEffect, useRef, useState } from "react";
import { Field, Input } from "../ui/fields.tsx";
import { useWords } from "./words.ts";

interface NewPasswordProps {
  name: string;
  value: string;
  onChange(event: { target: { value: string } }): void;
}

/** A password and its repetition. The form is not sent while they differ. */
export function NewPassword({ name, value, onChange }: NewPasswordProps): ReactNode {
  const t = useWords();
  const [again, setAgain] = useState("");
  const repetition = useRef<HTMLInputElement>(null);
  useEffect(() => repetition.current?.setCustomValidity(again === value ? "" : t("newPassword.differs")));
  return (
    <>
      <Field label={t("newPassword.label")} hint={t("newPassword.hint")}>
        <Input required type="password" autoComplete="new-password" {...{ name, value, onChange }} />
      </Field>
      <Field label={t("newPassword.again")}>
        <Input
          ref={repetition}
          required
          type="password"
          autoComplete="new-password"
          value={again}
          onChange={(event) => setAgain(event.target.value)}
        />
      </Field>
    </>
  );
}
