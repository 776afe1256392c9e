import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { cn } from "./style.ts";
import type { ChoiceProps } from "./tabs.tsx";

/** A switch between views or filters. Its options have the role of radio buttons. */
export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
}: ChoiceProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className={cn("inline-flex flex-wrap gap-0.5 rounded-lg bg-subtle p-0.5", className)}
    >
      {options.map(({ icon: Icon, ...option }) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className="flex h-7 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted text-xs hover:text-fg aria-checked:bg-surface aria-checked:text-fg aria-checked:shadow-card"
        >
          {Icon && <Icon className="size-3.5" />}
          {option.label}
          {option.count !== undefined && <span className="font-normal tabular-nums">{option.count}</span>}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
