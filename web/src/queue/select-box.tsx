import type { KeyboardEvent, ReactNode } from "react";
import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import type { Card } from "../tasks/types.ts";
import { cn } from "../ui/style.ts";
import type { Selection, Tick } from "./selection.ts";
import { useWords } from "./words.ts";

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** The arrows move from box to box, and with Shift they tick both. */
function moveOn(event: KeyboardEvent<HTMLInputElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  const here = event.currentTarget;
  const boxes = [...(here.closest("ul")?.querySelectorAll("input") ?? [])];
  const next = boxes[boxes.indexOf(here) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (event.shiftKey) for (const box of [here, next]) if (!box.checked) box.click();
}

interface SelectBoxProps {
  card: Card;
  statuses: Tick["statuses"];
  selection: Selection;
}

/** As tall as its row, for a finger. A finished task cannot be selected, and has only the gap. */
export function SelectBox({ card: { uuid, title, status }, statuses, selection }: SelectBoxProps): ReactNode {
  const t = useWords();
  const isOnBoard = statuses !== undefined;
  const frame = cn(
    "flex shrink-0 items-center",
    isOnBoard ? "w-7 pl-1" : "relative z-1 -mr-3 w-11 border-b pl-4 md:-mr-5 md:w-13 md:pl-6",
  );
  if (RESOLVED.includes(status)) return !isOnBoard && <span className={frame} />;
  return (
    <label className={cn(frame, "cursor-pointer select-none")}>
      <input
        type="checkbox"
        aria-label={t("select.one", { title })}
        checked={selection.uuids.has(uuid)}
        onChange={({ target, nativeEvent }) =>
          selection.pick({ uuid, statuses }, target.checked, (nativeEvent as MouseEvent).shiftKey)
        }
        onKeyDown={moveOn}
        className="size-4"
      />
    </label>
  );
}
