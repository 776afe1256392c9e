import { Command as Cmdk } from "cmdk";
import { LoaderCircle, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { isComposing } from "../ui/keyboard.tsx";
import type { Command } from "./commands.tsx";
import { useWords } from "./words.ts";

export interface Group {
  heading: string;
  commands: Command[];
}

interface CommandMenuProps {
  text: string;
  onText(text: string): void;
  onComposing?(isComposing: boolean): void;
  placeholder: string;
  groups: Group[];
  /** While true, the first row may still change, so an Enter that means "the best match" waits for it. */
  isBusy?: boolean;
  /** Puts what belongs between the field and the list around that list. */
  frame?(list: ReactNode): ReactNode;
}

/** A field over a list of commands. The first row is selected until the person picks another. */
export function CommandMenu({
  text,
  onText,
  onComposing,
  placeholder,
  groups,
  isBusy = false,
  frame = (list) => list,
}: CommandMenuProps): ReactNode {
  const t = useWords();
  const field = useRef<HTMLInputElement>(null);
  const commands = groups.flatMap((group) => group.commands);
  const [first] = commands;
  const firstId = first?.id ?? "";
  const [selectedId, setSelectedId] = useState(firstId);
  const [hasMoved, setMoved] = useState(false);
  const [isEnterHeld, setEnterHeld] = useState(false);

  const isPickStanding = hasMoved && commands.some(({ id }) => id === selectedId);
  useEffect(() => {
    if (!isPickStanding) setSelectedId(firstId);
  }, [isPickStanding, firstId]);

  useEffect(() => {
    if (!isEnterHeld || isBusy) return;
    setEnterHeld(false);
    first?.run();
  }, [isEnterHeld, isBusy, first]);

  function handleKey(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") setMoved(true);
    if (event.key !== "Enter" || !isBusy || isPickStanding) return;
    event.preventDefault();
    setEnterHeld(true);
  }

  function type(next: string): void {
    setMoved(false);
    setEnterHeld(false);
    onText(next);
  }

  return (
    <Cmdk
      label={t("title")}
      shouldFilter={false}
      vimBindings={false}
      loop
      value={selectedId}
      onValueChange={setSelectedId}
      onKeyDown={handleKey}
      // After a click on a tab or a scope, typing goes on.
      onClick={() => field.current?.focus()}
      className="flex min-h-0 flex-col outline-none"
    >
      <div className="flex shrink-0 items-center gap-2 px-4">
        {isBusy ? <LoaderCircle data-loading className="animate-spin text-muted" /> : <Search className="text-muted" />}
        <Cmdk.Input
          ref={field}
          autoFocus
          maxLength={500}
          value={text}
          onValueChange={type}
          onCompositionStart={() => onComposing?.(true)}
          onCompositionEnd={() => onComposing?.(false)}
          // Home and End move the caret here, and not the selection.
          onKeyDown={(event) => (event.key === "Home" || event.key === "End") && event.stopPropagation()}
          placeholder={placeholder}
          className="h-12 min-w-0 flex-1 text-ellipsis text-[16px] outline-none placeholder:text-muted md:text-base"
        />
      </div>
      {frame(
        <Cmdk.List label={t("results")} className="max-h-[min(28rem,55dvh)] scroll-py-8 overflow-y-auto p-1.5">
          {groups
            .filter((group) => group.commands.length > 0)
            .map((group) => (
              <Cmdk.Group
                key={group.heading}
                heading={<div className="px-2.5 pt-2 pb-1 font-medium text-muted text-xs">{group.heading}</div>}
                value={group.heading}
              >
                {group.commands.map(({ id, content, run }) => (
                  <Cmdk.Item
                    key={id}
                    value={id}
                    onSelect={run}
                    className="flex cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-2 aria-selected:bg-subtle"
                  >
                    {content}
                  </Cmdk.Item>
                ))}
              </Cmdk.Group>
            ))}
        </Cmdk.List>,
      )}
    </Cmdk>
  );
}
