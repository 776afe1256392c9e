import type { KeyboardEvent, ReactNode } from "react";
import { cn } from "./style.ts";
import type { ChoiceProps } from "./tabs.tsx";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus();
}

/**
 * A switch between views or filters, and one stop for the Tab key. The arrows move among its options, and Space or
 * Enter picks one. Radix's toggle group does the same for 6 kB of the first page.
 */
export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
}: ChoiceProps<Value>): ReactNode {
  const tabStop = options.find((option) => option.value === value) ?? options[0];
  return (
    <div
      role="radiogroup"
      aria-label={label}
      onKeyDown={moveFocus}
      className={cn("inline-flex flex-wrap gap-0.5 rounded-lg bg-subtle p-0.5", className)}
    >
      {options.map(({ icon: Icon, ...option }) => (
        // biome-ignore lint/a11y/useSemanticElements: with inputs, each arrow key would load another view.
        <button
          key={option.value}
          type="button"
          role="radio"
          aria-checked={option.value === value}
          tabIndex={option.value === tabStop?.value ? 0 : -1}
          onClick={() => option.value !== value && onChange(option.value)}
          className="flex h-7 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted text-xs hover:text-fg aria-checked:bg-surface aria-checked:text-fg aria-checked:shadow-card"
        >
          {Icon && <Icon className="size-3.5" />}
          {option.label}
          {option.count !== undefined && <span className="font-normal tabular-nums">{option.count}</span>}
        </button>
      ))}
    </div>
  );
}
