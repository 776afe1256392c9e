import { Columns2, Keyboard, ListTree, type LucideIcon, Maximize2, Minimize2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Kbd } from "../ui/keyboard.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { cn } from "../ui/style.ts";
import type { Entry } from "./entries.ts";
import { CommentCount, Counts } from "./file-header.tsx";
import { type Commands, KEYS } from "./keys.tsx";
import { useWords } from "./words.ts";

interface ToolbarProps {
  /** Undefined for a document, which has no files to count. */
  entries: Entry[] | undefined;
  viewedCount: number;
  commentCount: number;
  commands: Commands;
  isOn: Record<"tree" | "sideBySide" | "fullWidth" | "since", boolean>;
  children?: ReactNode;
}

export function Toolbar({ entries, viewedCount, commentCount, commands, isOn, children }: ToolbarProps): ReactNode {
  const t = useWords();
  const fileCount = entries?.filter(({ file }) => file.path !== undefined).length ?? 0;
  const sum = (part: "added" | "removed"): number => entries?.reduce((total, entry) => total + entry[part], 0) ?? 0;

  function control(name: keyof Commands, icon: LucideIcon, label: string, isPressed?: boolean): ReactNode {
    const [run, [key]] = [commands[name], KEYS[name]];
    return (
      run && (
        <Button
          variant="ghost"
          size="sm"
          icon={icon}
          aria-label={label}
          aria-pressed={isPressed}
          aria-keyshortcuts={key}
          tooltip={label}
          onClick={run}
          className={cn("px-1.5 aria-pressed:bg-subtle aria-pressed:text-fg", name !== "tree" && "max-md:hidden")}
        >
          <Kbd keys={key} />
        </Button>
      )
    );
  }

  return (
    <div className="relative top-0 z-2 flex min-h-10 items-center gap-x-2 bg-surface text-xs max-md:flex-wrap md:in-data-sticks:sticky">
      {control("tree", ListTree, t("tree"), isOn.tree)}
      <div className="flex min-h-10 flex-1 items-center gap-2 whitespace-nowrap text-muted md:min-w-0 md:overflow-hidden">
        {fileCount > 0 && <span className="font-medium text-fg">{t("files", { count: fileCount })}</span>}
        <Counts added={sum("added")} removed={sum("removed")} />
        <CommentCount count={commentCount} />
        {viewedCount > 0 && <span>{t("viewedCount", { count: viewedCount })}</span>}
      </div>
      {commands.since && (
        <Segmented
          label={t("since.label")}
          value={isOn.since ? "mine" : "all"}
          onChange={commands.since}
          options={[
            { value: "all", label: t("since.all") },
            { value: "mine", label: t("since.mine") },
          ]}
          className="shrink-0"
        />
      )}
      <div className="flex gap-0.5">
        {control("sideBySide", Columns2, t("sideBySide"), isOn.sideBySide)}
        {control(
          "fullWidth",
          isOn.fullWidth ? Minimize2 : Maximize2,
          t(isOn.fullWidth ? "leaveFullWidth" : "fullWidth"),
        )}
        {control("help", Keyboard, t("keys.title"))}
      </div>
      {children}
    </div>
  );
}
