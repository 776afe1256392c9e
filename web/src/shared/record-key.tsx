import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { copyText } from "../ui/copy-button.tsx";
import { cn } from "../ui/style.ts";
import { Tooltip } from "../ui/tooltip.tsx";

/** A task's or an idea's key, such as SHOP-42. Other records have none, and show nothing. */
export function RecordKey({ value, className }: { value?: string | null; className?: string }): ReactNode {
  if (!value) return null;
  return <span className={cn("shrink-0 whitespace-nowrap font-normal text-muted text-xs", className)}>{value}</span>;
}

/** A key and its title as one run of text, which wraps or is cut off as a whole. */
export function KeyedTitle({ recordKey, title }: { recordKey?: string | null; title: ReactNode }): ReactNode {
  if (!recordKey) return title;
  return (
    <>
      <RecordKey value={recordKey} className="mr-1" /> <span>{title}</span>
    </>
  );
}

export function CopyableKey({ value }: { value: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <Tooltip content={t("copy")}>
      <button
        type="button"
        aria-label={t("copyNamed", { name: value })}
        onClick={() => copyText(value)}
        className="-mx-1 flex h-6 shrink-0 items-center rounded px-1 hover:bg-subtle"
      >
        <RecordKey value={value} />
      </button>
    </Tooltip>
  );
}
