import { ChevronRight } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { cn } from "./style.ts";

export function useDocumentTitle(title: string): void {
  const { t } = useTranslation("shell");
  useEffect(() => {
    document.title = t("documentTitle", { title });
  }, [t, title]);
}

interface PageHeaderProps {
  title: string;
  /** A link to the page above this one. */
  parent?: ReactNode;
  /** Beside the title: a count or a badge. */
  detail?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, parent, detail, children }: PageHeaderProps): ReactNode {
  const { t } = useTranslation();
  useDocumentTitle(title);
  return (
    <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-b px-4 py-2 md:px-6">
      <div className="flex min-w-0 flex-1 basis-32 items-center gap-2">
        {parent && (
          <nav
            aria-label={t("breadcrumbs")}
            className="flex max-w-[40%] shrink-0 items-center gap-2 text-muted *:truncate *:hover:text-fg"
          >
            {parent}
            <ChevronRight className="size-3.5" />
          </nav>
        )}
        <h1 className="line-clamp-2 font-semibold text-base">{title}</h1>
        {detail}
      </div>
      {children && <div className="flex max-w-full flex-wrap items-center gap-2">{children}</div>}
    </header>
  );
}

/** A region that scrolls, by keyboard too. */
export function Scroller({ className, ...props }: ComponentProps<"div">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: only a focused region scrolls with the arrow keys.
  return <div tabIndex={0} className={cn("relative overflow-auto -outline-offset-2", className)} {...props} />;
}

const WIDTHS = { narrow: "max-w-3xl", wide: "max-w-6xl", full: "" };

interface PageBodyProps {
  width?: keyof typeof WIDTHS;
  className?: string;
  children: ReactNode;
}

export function PageBody({ width = "wide", className, children }: PageBodyProps): ReactNode {
  return (
    <Scroller data-fits-width className="min-h-0 flex-1">
      <div className={cn("mx-auto px-4 pt-4 pb-16 md:px-6 md:pt-6", WIDTHS[width], className)}>{children}</div>
    </Scroller>
  );
}

interface SectionProps {
  title: string;
  description?: string;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Section({ title, description, actions, className, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className={cn("min-w-0", className)}>
      <div className="mb-2 flex min-h-7 items-center justify-between gap-3">
        <div className="min-w-0">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}
