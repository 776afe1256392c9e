import type { ReactNode } from "react";
import { CopyButton } from "../ui/copy-button.tsx";
import { Field, Textarea } from "../ui/fields.tsx";

interface CopyBoxProps {
  label: string;
  copyLabel: string;
  hint?: string;
  text: string;
}

export function CopyBox({ label, copyLabel, hint, text }: CopyBoxProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <div className="relative">
        <Textarea
          readOnly
          spellCheck={false}
          rows={text.split("\n").length + 1}
          value={text}
          // Over plain HTTP a browser lends no clipboard, and the text is copied by hand.
          onFocus={(event) => event.target.select()}
          className="min-h-9 resize-none bg-canvas py-2 pr-9 font-mono text-xs leading-5 max-md:text-xs"
        />
        <CopyButton text={text} label={copyLabel} className="absolute top-1 right-1" />
      </div>
    </Field>
  );
}
