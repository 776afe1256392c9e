import { CatchBoundary } from "@tanstack/react-router";
import type { ReactNode } from "react";

interface Props {
  text: string;
  fallback: ReactNode;
  children: ReactNode;
}

/** Text that breaks its renderer must not take the page with it. */
export function PlainOnError({ text, fallback, children }: Props): ReactNode {
  return (
    <CatchBoundary getResetKey={() => text} errorComponent={() => fallback}>
      {children}
    </CatchBoundary>
  );
}
