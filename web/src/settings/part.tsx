import type { ReactNode } from "react";

interface PartProps {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

/** One list under an agent. */
export function Part({ title, action, children }: PartProps): ReactNode {
  return (
    <div>
      <div className="flex h-7 items-center justify-between border-b">
        <h3 className="font-medium text-muted text-xs">{title}</h3>
        {action}
      </div>
      <div className="pt-1.5">{children}</div>
    </div>
  );
}
