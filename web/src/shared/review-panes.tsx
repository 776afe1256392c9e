import type { Key, ReactNode } from "react";
import { Scroller } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";

interface ReviewPanesProps {
  /** Names what is being judged. Another one is shown from its top. */
  version: Key | null;
  changes?: ReactNode;
  footer: ReactNode;
  children: ReactNode;
}

/** The evidence, the changes beside or below it, and the decision under both. It fills a flex column. */
export function ReviewPanes({ version, changes, footer, children }: ReviewPanesProps): ReactNode {
  const isSplit = Boolean(changes);
  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      <Scroller key={version} data-fits-width className={cn("min-h-0 flex-1", isSplit && "@min-[46rem]:flex")}>
        <Scroller
          data-fits-width
          className={cn("p-4 md:px-6", isSplit ? "@min-[46rem]:w-[46%] @min-[46rem]:max-w-2xl shrink-0" : "max-w-3xl")}
        >
          {children}
        </Scroller>
        {isSplit && (
          <Scroller
            data-fits-width
            className="min-w-0 flex-1 @max-[46rem]:border-t @min-[46rem]:border-l p-4 @max-[46rem]:md:px-6"
          >
            {changes}
          </Scroller>
        )}
      </Scroller>
      <div className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-4 py-3 md:px-6">{footer}</div>
    </div>
  );
}
