import { LoaderCircle, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { hasCode } from "../api/client.ts";
import { Button } from "./button.tsx";
import { errorText } from "./error-text.ts";
import { useDraftNames } from "./stored-state.ts";
import { cn } from "./style.ts";

const OrphanedDrafts = lazy(async () => ({ default: (await import("../forms/unsent.tsx")).OrphanedDrafts }));

/** Shows itself only after a moment, so that a quick answer causes no flicker. */
export function Loading({ className }: { className?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <div
      role="status"
      aria-label={t("loading")}
      data-loading
      className={cn("flex animate-[appear_200ms_250ms_backwards] justify-center p-10 text-muted", className)}
    >
      <LoaderCircle className="size-5 animate-spin" />
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  hint?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, className, children }: EmptyProps): ReactNode {
  return (
    <div className={cn("mx-auto flex max-w-md flex-col items-center px-4 py-14 text-center", className)}>
      <span className="mb-3 rounded-xl border bg-canvas p-2.5 text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-semibold text-base">{title}</p>
      {hint && <p className="mt-1 max-w-full text-balance text-muted">{hint}</p>}
      {children && <div className="mt-4 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

/** For a record that does not exist. The address names it, and so do the drafts that were written about it. */
function Gone(): ReactNode {
  const uuids = location.href.match(/[\da-f-]{36}/g) ?? [];
  const orphans = useDraftNames().filter((name) => uuids.slice(-1).some((uuid) => name.includes(uuid)));
  const { t } = useTranslation();
  return (
    <>
      <Empty icon={SearchX} title={t("gone")} hint={t("goneHint")} />
      <Suspense>{orphans.length > 0 && <OrphanedDrafts names={orphans} />}</Suspense>
    </>
  );
}

export function ErrorState({ error, onRetry }: { error: Error; onRetry(): void }): ReactNode {
  const { t } = useTranslation();
  if (hasCode(error, "NOT_FOUND")) return <Gone />;
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title={t("loadFailed")} hint={errorText(error)}>
        <Button onClick={() => onRetry()}>{t("retry")}</Button>
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A read's loading and error states. Data on screen stays through a failed refetch, unless the record is gone. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined && !hasCode(error, "NOT_FOUND")) return children(data);
  return error ? <ErrorState error={error} onRetry={refetch} /> : <Loading />;
}
