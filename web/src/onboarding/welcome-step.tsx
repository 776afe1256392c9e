import { Link } from "@tanstack/react-router";
import { Bot, CircleCheck, Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { APPROVAL_PAGE } from "../../../src/contract/setup.ts";
import { TONES } from "../ui/badge.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { cn } from "../ui/style.ts";
import { CopyBox } from "./copy-box.tsx";
import { StepCard } from "./frame.tsx";
import { URL_OPTION } from "./install-guide.tsx";
import { useWords } from "./words.ts";

const PROMISES = [
  ["ask", Lightbulb],
  ["build", Bot],
  ["verify", CircleCheck],
] as const;

/** Leads with `chorus init`. `onNext` starts the longer way, which ends in a key to paste. */
export function WelcomeStep({ onNext }: { onNext(): void }): ReactNode {
  const t = useWords();
  return (
    <StepCard title={t("welcome.title")} text={t("welcome.text")}>
      <ul className="flex flex-col gap-4 py-2">
        {PROMISES.map(([name, Icon]) => (
          <li key={name} className="flex gap-3">
            <span className={cn("flex size-9 shrink-0 items-center justify-center rounded-lg", TONES.accent)}>
              <Icon />
            </span>
            <div>
              <p className="font-medium">{t(`welcome.${name}.title`)}</p>
              <p className="text-muted">{t(`welcome.${name}.text`)}</p>
            </div>
          </li>
        ))}
      </ul>
      <CopyBox
        label={t("welcome.init.label")}
        hint={t("welcome.init.hint")}
        copyLabel={t("welcome.init.copy")}
        text={`chorus init ${URL_OPTION}`}
      />
      <Link to={APPROVAL_PAGE} className={cn(buttonClass({ variant: "primary" }), "self-end")}>
        {t("welcome.init.enter")}
      </Link>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 border-t pt-4">
        <p className="min-w-48 flex-1 text-muted">{t("welcome.key.text")}</p>
        <Button onClick={onNext}>{t("welcome.key.start")}</Button>
      </div>
    </StepCard>
  );
}
