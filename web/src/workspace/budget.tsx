import { t } from "i18next";
import type { ReactNode } from "react";
import type { Budget } from "../../../src/contract/host-protocol.ts";
import { formatCount, formatTokens, formatUsd } from "../shared/cost.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { parseTokens, parseUsd } from "./budget-text.ts";
import type { AgentState, BudgetUse } from "./types.ts";
import { useWords } from "./words.ts";

const LEAST_USD = 0.01;

/** What is in a form's two fields. */
export type BudgetText = Record<"usd" | "tokens", string>;

export function textOf(budget: Pick<BudgetUse, "usd" | "tokens"> | null | undefined): BudgetText {
  return { usd: String(budget?.usd ?? ""), tokens: String(budget?.tokens ?? "") };
}

/** Undefined if both fields are empty. */
export function budgetIn(text: BudgetText): Budget | undefined {
  const [usd, tokens] = [parseUsd(text.usd) ?? undefined, parseTokens(text.tokens) ?? undefined];
  return usd || tokens ? { usd, tokens } : undefined;
}

export function dailyBudgetOf(agent: AgentState): BudgetUse {
  const { dailyUsdBudget: usd, dailyTokenBudget: tokens, usdToday: spentUsd, tokensToday: spentTokens } = agent;
  return { usd, tokens, spentUsd, spentTokens };
}

/** Codex never reports money. Of another client it is known once a turn has ended. */
export function reportsNoMoney({ reportsCost, hosts }: AgentState): boolean {
  return reportsCost === false || hosts.some(({ client }) => client === "codex");
}

function usdOf({ usd, spentUsd }: BudgetUse): string | false {
  return usd !== null && t("workspace:budget.usdOf", { spent: formatUsd(spentUsd), budget: formatUsd(usd) });
}

function tokensOf({ tokens, spentTokens }: BudgetUse): string | false {
  return (
    tokens !== null && t("workspace:budget.tokensOf", { spent: formatCount(spentTokens), budget: formatCount(tokens) })
  );
}

/** "$4.20 of $10.00 · 310k of 500k tokens" */
export function formatBudgetUse(budget: BudgetUse): string {
  return [usdOf(budget), tokensOf(budget)].filter(Boolean).join(" · ");
}

/** The same for an agent's day, with what it has spent where it has no budget. Empty if there is neither. */
export function formatSpentToday(agent: AgentState): string {
  const day = dailyBudgetOf(agent);
  const hasUnpriced = day.spentTokens > 0 && (day.spentUsd === 0 || reportsNoMoney(agent));
  const usd = usdOf(day) || (day.spentUsd > 0 && formatUsd(day.spentUsd));
  const tokens = tokensOf(day) || (hasUnpriced && formatTokens(day.spentTokens));
  return [usd, tokens].filter(Boolean).join(" · ");
}

type BudgetErrors = Partial<BudgetText>;

/** With `toExceed`, a budget must also leave room above what that one has spent. */
export function errorsIn(text: BudgetText, toExceed?: BudgetUse): BudgetErrors {
  const [usd, tokens] = [parseUsd(text.usd), parseTokens(text.tokens)];
  const errors: BudgetErrors = {};
  if (usd !== null && !(usd >= LEAST_USD)) errors.usd = t("workspace:budget.badUsd");
  else if (usd !== null && toExceed && usd <= toExceed.spentUsd)
    errors.usd = t("workspace:budget.tooLow", { spent: formatUsd(toExceed.spentUsd) });
  if (tokens !== null && !(tokens >= 1)) errors.tokens = t("workspace:budget.badTokens");
  else if (tokens !== null && toExceed && tokens <= toExceed.spentTokens)
    errors.tokens = t("workspace:budget.tooLow", { spent: formatTokens(toExceed.spentTokens) });
  return errors;
}

interface BudgetFieldsProps {
  /** An agent's day, or one press of Start Development or Yolo. */
  per: "day" | "press";
  /** Known only for the person's own. */
  agent: AgentState | undefined;
  values: BudgetText;
  errors: BudgetErrors;
  autoFocus?: boolean;
  onChange(change: Partial<BudgetText>): void;
}

export function BudgetFields({ per, agent, values, errors, autoFocus, onChange }: BudgetFieldsProps): ReactNode {
  const t = useWords();
  const today = per === "day" ? agent : undefined;
  const usdHint =
    agent && reportsNoMoney(agent) ? (
      <span className="text-amber">{t("budget.noMoney")}</span>
    ) : (
      [today && t("budget.today", { spent: formatUsd(today.usdToday) }), t("budget.usdHint")].filter(Boolean).join(" ")
    );
  const tokensHint = [today && t("budget.today", { spent: formatTokens(today.tokensToday) }), t("budget.tokensHint")];
  return (
    <div className="grid gap-3 sm:grid-cols-2">
      <Field label={t(`budget.${per}.usd`)} hint={usdHint} error={errors.usd}>
        <Input
          autoFocus={autoFocus}
          inputMode="decimal"
          placeholder={t("budget.none")}
          value={values.usd}
          onChange={(event) => onChange({ usd: event.target.value })}
        />
      </Field>
      <Field label={t(`budget.${per}.tokens`)} hint={tokensHint.filter(Boolean).join(" ")} error={errors.tokens}>
        <Input
          placeholder={t("budget.none")}
          value={values.tokens}
          onChange={(event) => onChange({ tokens: event.target.value })}
        />
      </Field>
    </div>
  );
}
