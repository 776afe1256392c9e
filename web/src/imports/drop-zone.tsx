import { FileUp, FolderUp } from "lucide-react";
import { type ChangeEvent, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { buttonClass } from "../ui/button.tsx";
import { cn } from "../ui/style.ts";
import { toast } from "../ui/toast.tsx";
import { type Choice, chosenFile, chosenFolder, dropped } from "./choice.ts";
import { useWords } from "./words.ts";

interface ChoiceProps {
  onChoose(choice: Choice): void;
}

/** Takes a drop anywhere in the window, where a near miss would otherwise open the file in place of the page. */
export function useDrop(onChoose: ChoiceProps["onChoose"] | undefined): boolean {
  const t = useWords();
  const [isOver, setOver] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    const [item, ...others] = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    if (event.type !== "drop" || !item || !onChoose) return;
    if (others.length > 0) toast.error(t("choose.onlyOne"));
    else dropped(item).then(onChoose, () => toast.error(t("unreadable")));
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => handle(event), listening);
    return () => listening.abort();
  }, []);
  return isOver;
}

function Picker({ of, onChoose }: ChoiceProps & { of: "file" | "folder" }): ReactNode {
  const t = useWords();

  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    const files = [...(target.files ?? [])];
    // Otherwise choosing the same file again, once it is mended, is no change.
    target.value = "";
    if (of === "folder") onChoose(chosenFolder(files));
    else if (files[0]) onChoose(chosenFile(files[0]));
  }

  return (
    <label
      className={cn(
        buttonClass(),
        "relative cursor-pointer outline-accent outline-offset-2 has-focus-visible:outline-2",
      )}
    >
      {of === "file" ? <FileUp /> : <FolderUp />}
      {t(`choose.${of}`)}
      <input type="file" {...(of === "folder" && { webkitdirectory: "" })} onChange={choose} className="sr-only" />
    </label>
  );
}

/** `name` is that of what has been chosen, which makes the zone one line. */
export function DropZone({ name, isOver, onChoose }: ChoiceProps & { name?: string; isOver: boolean }): ReactNode {
  const t = useWords();
  return (
    <div
      className={cn(
        "flex items-center gap-3 rounded-lg border border-line-strong border-dashed",
        name === undefined ? "flex-col px-4 py-10" : "flex-wrap px-3 py-2",
        isOver && "border-accent bg-accent-soft",
      )}
    >
      <p className={name === undefined ? "text-muted" : "min-w-0 flex-1 basis-40 truncate font-medium"}>
        {name ?? t("choose.drop")}
      </p>
      <div className="flex flex-wrap justify-center gap-2">
        <Picker of="file" onChoose={onChoose} />
        <Picker of="folder" onChoose={onChoose} />
      </div>
    </div>
  );
}
