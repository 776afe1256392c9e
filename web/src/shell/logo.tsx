import type { ReactNode } from "react";

export function Logo({ className }: { className: string }): ReactNode {
  return <img src="/favicon.svg" alt="" className={className} />;
}
