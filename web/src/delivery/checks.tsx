import { ChevronRight, CircleCheck, CircleX, TimerOff } from "lucide-react";
import type { ReactNode } from "react";
import { type CheckResult, isRed } from "../../../src/contract/delivery.ts";
import { CheckCommand } from "../shared/check-command.tsx";
import { Badge } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { CommandOutput } from "./command-output.tsx";
import { useWords } from "./words.ts";

const ICONS = { passed: CircleCheck, failed: CircleX, timed_out: TimerOff };

/** Null stands for checks that have not run. */
export function ChecksSection({ checks, title }: { checks: CheckResult[] | null; title?: string }): ReactNode {
  const t = useWords();
  if (!checks) return null;
  const count = { passed: checks.filter(({ status }) => status === "passed").length, total: checks.length };
  return (
    <Section
      title={title ?? t("checks.title")}
      actions={count.total > 0 && <span className="text-muted text-xs">{t("checks.count", count)}</span>}
    >
      {count.total === 0 && <p className="text-muted">{t("checks.none")}</p>}
      <CheckList checks={checks} />
    </Section>
  );
}

/** The red ones come first, and open. */
export function CheckList({ checks }: { checks: CheckResult[] }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border empty:hidden">
      {checks
        .toSorted((a, b) => Number(isRed(b)) - Number(isRed(a)))
        .map((check) => (
          <CheckItem key={check.criterionUuid ?? check.name} check={check} />
        ))}
    </ul>
  );
}

function remarksOn({ flaky, criterionUuid, passedAtStart, optional }: CheckResult) {
  const remarks = [
    flaky && "flaky",
    criterionUuid && passedAtStart && "provesNothing",
    !criterionUuid && passedAtStart === false && "failsAtStart",
    optional && "optional",
  ] as const;
  return remarks.flatMap((remark) => remark || []);
}

function CheckItem({ check }: { check: CheckResult }): ReactNode {
  const t = useWords();
  const { name, command, status, exitCode, seconds, output } = check;
  const Icon = ICONS[status];
  const remarks = remarksOn(check);
  const colour = status === "passed" ? "text-green" : isRed(check) ? "text-red" : "text-amber";
  return (
    <li>
      <details open={isRed(check)} className="group/check">
        <summary className="flex items-start gap-2 rounded-lg px-3 py-2 -outline-offset-2">
          <ChevronRight className="mt-0.75 -ml-1 size-3.5 text-muted group-open/check:rotate-90" />
          <Icon role="img" aria-label={t(`checks.status.${status}`)} className={cn("mt-0.5", colour)} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1">
            <span className="min-w-0 font-medium">{name}</span>
            {status === "timed_out" && <Badge tone="red">{t("checks.status.timed_out")}</Badge>}
            {remarks.map((remark) => (
              <Badge key={remark} tone={remark === "optional" ? "gray" : "amber"}>
                {t(`checks.remark.${remark}.label`)}
              </Badge>
            ))}
          </span>
          <span className="shrink-0 text-muted text-xs tabular-nums leading-5">
            {t("checks.seconds", { seconds: Number(seconds.toFixed(seconds < 10 ? 1 : 0)) })}
          </span>
        </summary>
        <div className="flex flex-col gap-1.5 px-3 pb-2.5 text-xs">
          {remarks.map((remark) => (
            <p key={remark} className="text-muted">
              {t(`checks.remark.${remark}.hint`)}
            </p>
          ))}
          <div className="flex items-start justify-between gap-3">
            <CheckCommand command={command} />
            {status === "failed" && exitCode !== null && (
              <span className="shrink-0 text-muted">{t("checks.exitCode", { code: exitCode })}</span>
            )}
          </div>
          {output.trim() ? (
            <CommandOutput label={t("checks.output", { name })} text={output} className="max-h-64" />
          ) : (
            <p className="text-muted">{t("checks.silent")}</p>
          )}
        </div>
      </details>
    </li>
  );
}
