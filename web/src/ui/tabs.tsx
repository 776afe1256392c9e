import type { LucideIcon } from "lucide-react";
import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

export interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  options: readonly { value: Value; label: string; icon?: LucideIcon; count?: number }[];
  className?: string;
}

/** `children` is the content of the chosen tab. */
export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
  children,
}: ChoiceProps<Value> & { children: ReactNode }): ReactNode {
  return (
    <Radix.Root value={value} onValueChange={(next) => onChange(next as Value)} className={className}>
      <Radix.List aria-label={label} className="flex flex-wrap gap-x-4 border-b">
        {options.map(({ icon: Icon, ...tab }) => (
          <Radix.Trigger
            key={tab.value}
            value={tab.value}
            className="-mb-px flex h-9 items-center gap-1.5 border-transparent border-b-2 font-medium text-muted hover:text-fg aria-selected:border-primary aria-selected:text-fg"
          >
            {Icon && <Icon />}
            {tab.label}
            {Boolean(tab.count) && <span className="font-normal text-muted text-xs tabular-nums">{tab.count}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} className="pt-4">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
