import { ChevronRight, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";
import type { Entry } from "./entries.ts";
import type { DiffFile } from "./read-diff.ts";
import { visiblePath } from "./visible.ts";
import { useWords } from "./words.ts";

const STATUS_TONES: Record<NonNullable<DiffFile["status"]>, Tone> = {
  added: "green",
  deleted: "red",
  renamed: "blue",
  copied: "blue",
};

const UNUSUAL_MODES: Record<string, "executable" | "link"> = { "100755": "executable", "120000": "link" };

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs empty:hidden">
      {added > 0 && <span className="text-green">+{added}</span>}
      {removed > 0 && <span className="text-red">−{removed}</span>}
    </span>
  );
}

export function CommentCount({ count }: { count: number }): ReactNode {
  const t = useWords();
  return (
    count > 0 && (
      <span
        role="img"
        aria-label={t("comment.count", { count })}
        className="flex shrink-0 items-center gap-0.5 text-amber text-xs"
      >
        <MessageSquare className="size-3.5" />
        {count}
      </span>
    )
  );
}

interface FileHeaderProps {
  entry: Entry;
  name: string;
  isOpen: boolean;
  isViewed: boolean;
  isCrlf: boolean;
  commentCount: number;
  onOpen(isOpen: boolean): void;
  onViewed(isViewed: boolean): void;
}

export function FileHeader({
  entry,
  name,
  isOpen,
  isViewed,
  isCrlf,
  commentCount,
  onOpen,
  onViewed,
}: FileHeaderProps): ReactNode {
  const t = useWords();
  const { file, machineKind, mark } = entry;
  const { path, status, oldPath, oldMode, newMode, isBinary, isDoubtful } = file;
  const unusualMode = !oldMode && newMode && UNUSUAL_MODES[newMode];
  return (
    <div className="top-10 z-1 flex items-center gap-3 rounded-[inherit] bg-canvas px-2 text-xs md:in-data-sticks:sticky">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => onOpen(!isOpen)}
        className="flex min-h-8 min-w-0 flex-1 items-center gap-2 py-1 text-left -outline-offset-2"
      >
        <ChevronRight className={cn("size-3.5 text-muted", isOpen && "rotate-90")} />
        <span className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-0.5">
          <span className={cn("min-w-0 whitespace-pre-wrap font-medium font-mono", isViewed && "text-muted")}>
            {name}
          </span>
          {status && <Badge tone={STATUS_TONES[status]}>{t(`file.${status}`)}</Badge>}
          {oldPath && <span className="min-w-0 text-muted">{t("file.from", { path: visiblePath(oldPath) })}</span>}
          {oldMode && newMode && <Badge tone="amber">{t("file.mode", { from: oldMode, to: newMode })}</Badge>}
          {unusualMode && <Badge tone="amber">{t(`file.${unusualMode}`)}</Badge>}
          {isBinary && <Badge>{t("file.binary")}</Badge>}
          {machineKind && <Badge>{t(`file.${machineKind}`)}</Badge>}
          {isCrlf && <Badge>CRLF</Badge>}
          {isDoubtful && path !== undefined && <Badge tone="amber">{t("file.doubtful")}</Badge>}
        </span>
      </button>
      <CommentCount count={commentCount} />
      <Counts {...entry} />
      {mark && (
        <label className="flex min-h-8 shrink-0 cursor-pointer select-none items-center gap-1.5 text-muted">
          <input type="checkbox" checked={isViewed} onChange={(event) => onViewed(event.target.checked)} />
          {t("viewed")}
        </label>
      )}
    </div>
  );
}
