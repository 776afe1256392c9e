import { memo, type ReactNode } from "react";
import { Fold } from "../ui/fold.tsx";
import { cn } from "../ui/style.ts";
import { PlainOnError } from "./markdown/plain-on-error.tsx";
import { Rendered } from "./markdown/rendered.tsx";

interface MarkdownProps {
  children: string;
  className?: string;
}

/** Renders untrusted Markdown. Add the class `text-base` for a page of it. */
export const Markdown = memo(function Markdown({ children, className }: MarkdownProps): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{children}</p>;
  return (
    <div className={cn("markdown", className)}>
      <PlainOnError text={children} fallback={plain}>
        <Rendered text={children} />
      </PlainOnError>
    </div>
  );
});

/** Shows the first `height` pixels of a long text, and the rest on request. */
export function FoldedMarkdown({ height, ...props }: MarkdownProps & { height?: number }): ReactNode {
  return (
    <Fold height={height}>
      <Markdown {...props} />
    </Fold>
  );
}
