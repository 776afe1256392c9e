import { ArrowDown } from "lucide-react";
import { createContext, type Key, type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../ui/button.tsx";
import { Scroller } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";

interface Frame {
  title: string;
  footer: ReactNode;
  /** While something covers the panes, it shows the footer in their place. */
  setCovered(isCovered: boolean): void;
}

/** Given to the changes that a person is asked to decide on. */
export const DecisionFrame = createContext<Frame | undefined>(undefined);

export function ReviewFooter({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-4 py-3 md:px-6">{children}</div>
  );
}

interface ReviewPanesProps extends Pick<Frame, "title" | "footer"> {
  /** Names what is being judged. Another one is shown from its top. */
  version: Key | null;
  changes?: ReactNode;
  children: ReactNode;
}

/**
 * The evidence, the changes, and the decision under both. The changes are beside the evidence only where that leaves
 * them about 80 characters a line. It fills a flex column.
 */
export function ReviewPanes({ title, version, changes, footer, children }: ReviewPanesProps): ReactNode {
  const { t } = useTranslation("inbox");
  const [isCovered, setCovered] = useState(false);
  const changesPane = useRef<HTMLDivElement>(null);
  const isSplit = Boolean(changes);
  const pane = "@max-[70rem]:overflow-visible px-4 md:px-6";
  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      <Scroller key={version} data-fits-width className={cn("min-h-0 flex-1", isSplit && "@min-[70rem]:flex")}>
        <Scroller
          data-fits-width
          className={cn(pane, "py-4", isSplit ? "@min-[70rem]:w-[36%] @min-[70rem]:max-w-2xl shrink-0" : "max-w-3xl")}
        >
          {children}
        </Scroller>
        {isSplit && (
          <Scroller
            ref={changesPane}
            data-fits-width
            data-sticks
            className={cn(pane, "min-w-0 flex-1 @max-[70rem]:border-t @min-[70rem]:border-l")}
          >
            <DecisionFrame value={{ title, footer, setCovered }}>
              <div className="py-4">{changes}</div>
            </DecisionFrame>
          </Scroller>
        )}
      </Scroller>
      <ReviewFooter>
        {isSplit && (
          <Button
            variant="ghost"
            icon={ArrowDown}
            keys="]"
            onClick={() => changesPane.current?.scrollIntoView()}
            className="mr-auto -ml-2 @min-[70rem]:hidden max-md:hidden px-2"
          >
            {t("toChanges")}
          </Button>
        )}
        {!isCovered && footer}
      </ReviewFooter>
    </div>
  );
}
