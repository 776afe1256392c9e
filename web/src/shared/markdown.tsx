import { memo, type ReactNode } from "react";
import { cn } from "../ui/style.ts";
import { PlainOnError } from "./markdown/plain-on-error.tsx";
import { Rendered } from "./markdown/rendered.tsx";

/** Renders untrusted Markdown. Add the class `text-base` for a page of it. */
export const Markdown = memo(function Markdown({
  children,
  className,
}: {
  children: string;
  className?: string;
}): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{children}</p>;
  return (
    <div className={cn("markdown", className)}>
      <PlainOnError text={children} fallback={plain}>
        <Rendered text={children} />
      </PlainOnError>
    </div>
  );
});
