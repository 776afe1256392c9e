import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/style.ts";
import { type DiffFile, type DiffLine, readDiff } from "./diff-lines.ts";

const LINES_AT_FIRST = 400;
const FILES_OPEN_AT_FIRST = 20;

const LOOKS: Record<DiffLine["kind"], string> = {
  added: "bg-green-soft",
  removed: "bg-red-soft",
  context: "",
  note: "bg-canvas text-muted",
};

const NUMBER = "w-9 shrink-0 select-none pr-1.5 text-right text-muted before:content-[attr(data-number)]";

/** A unified diff, of one file or many. `label` heads lines that name no file. */
export function DiffView({ diff, label }: { diff: string; label?: string }): ReactNode {
  const { t } = useTranslation("shared");
  const files = useMemo(() => readDiff(diff), [diff]);
  if (files.length === 0) return <p className="text-muted">{t("diff.empty")}</p>;
  return (
    <div className="flex min-w-0 flex-col gap-3">
      {files.map((file, index) => (
        <FileView key={index} file={{ ...file, name: file.name ?? label }} startsOpen={index < FILES_OPEN_AT_FIRST} />
      ))}
    </div>
  );
}

function FileView({ file: { name, lines }, startsOpen }: { file: DiffFile; startsOpen: boolean }): ReactNode {
  const { t } = useTranslation("shared");
  const [isOpen, setOpen] = useState(startsOpen);
  const [limit, setLimit] = useState(LINES_AT_FIRST);
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return (
    <details
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
      className="overflow-hidden rounded-lg border font-mono text-xs leading-5"
    >
      <summary className="flex items-center gap-2 bg-canvas px-2 py-1.5 -outline-offset-2">
        <ChevronRight className={cn("size-3.5 text-muted", isOpen && "rotate-90")} />
        <span className="min-w-0 flex-1 font-medium">{name ?? t("diff.untitled")}</span>
        <span className="text-green">+{count("added")}</span>
        <span className="text-red">−{count("removed")}</span>
      </summary>
      {isOpen && (
        <div className="border-t">
          {lines.slice(0, limit).map(({ kind, text, before, after }, index) => (
            <div key={index} data-line={kind} className={cn("flex min-h-5", LOOKS[kind])}>
              <span data-number={before} className={NUMBER} />
              <span data-number={after} className={NUMBER} />
              <span className="min-w-0 flex-1 whitespace-pre-wrap px-1.5 [tab-size:4]">{text}</span>
            </div>
          ))}
          {lines.length > limit && (
            <Button
              variant="ghost"
              size="sm"
              className="w-full rounded-none font-sans"
              onClick={() => setLimit(lines.length)}
            >
              {t("diff.showRest", { count: lines.length - limit })}
            </Button>
          )}
        </div>
      )}
    </details>
  );
}
