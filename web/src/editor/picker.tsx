import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { posToDOMRect } from "@tiptap/core";
import type { EditorView } from "@tiptap/pm/view";
import { Popover } from "radix-ui";
import { type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useState } from "react";
import type { TargetType } from "../../../src/contract/vocabulary.ts";
import { readOptions, useMe } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { Avatar } from "../ui/avatar.tsx";
import { isPressed } from "../ui/keyboard.tsx";
import { useWords } from "./words.ts";

const MOST_CHOICES = 8;

type Choice = Row<"listMentionables">;

/** The record that the text is about. Those involved in it lead the picker. */
export type Entity = { entityType: TargetType; entityUuid: string };

interface PickerProps {
  id: string;
  /** What has been typed after the @. */
  name: string;
  entity?: Entity;
  view: EditorView;
  /** Where the @ stands. */
  position: number;
  /** Gets the id of the highlighted option. */
  onActive(id: string | undefined): void;
  onPick(choice: Choice): void;
  onDismiss(): void;
}

function useChoices(name: string, entity?: Entity): { choices: Choice[]; note?: string } {
  const t = useWords();
  const me = useMe();
  const q = name.trim();
  const { data, error, isPlaceholderData } = useQuery({
    ...readOptions("listMentionables", { q, limit: MOST_CHOICES, ...entity }),
    placeholderData: keepPreviousData,
    // No event says who is online, so each picker asks afresh.
    gcTime: 0,
  });
  // Mentioning yourself tells nobody, so it is never the first choice.
  const rows = data?.rows.toSorted((one, other) => Number(one.uuid === me.uuid) - Number(other.uuid === me.uuid)) ?? [];
  // While the answer is on its way, Enter must not pick someone whom only the earlier letters matched.
  const choices = isPlaceholderData ? rows.filter((row) => row.name.toLowerCase().includes(q.toLowerCase())) : rows;
  const isUnmatched = data && rows.length === 0;
  return { choices, note: error?.message ?? (isUnmatched ? t("noMatch") : undefined) };
}

/** The focus stays in the text, whose keys this list borrows while it has choices. */
export function Picker({ id, name, entity, view, position, onActive, onPick, onDismiss }: PickerProps): ReactNode {
  const t = useWords();
  const { choices, note } = useChoices(name, entity);
  const [chosenUuid, setChosenUuid] = useState<string>();
  const active = choices.find(({ uuid }) => uuid === chosenUuid) ?? choices[0];
  const activeId = active && `${id}-${active.uuid}`;
  // After a space with no match, the person is writing on.
  const isShown = Boolean(active || (note && !name.includes(" ")));
  const anchor = useMemo(
    () => ({
      current: { contextElement: view.dom, getBoundingClientRect: () => posToDOMRect(view, position, position) },
    }),
    [view, position],
  );

  const handleKey = useEffectEvent((event: KeyboardEvent) => {
    const is = (key: string): boolean => isPressed(event, key) && !event.shiftKey;
    const step = is("arrowdown") ? 1 : is("arrowup") ? -1 : 0;
    if (is("escape") && (isShown || !note)) onDismiss();
    else if (active && (is("enter") || is("tab"))) onPick(active);
    else if (active && step) setChosenUuid(choices.at((choices.indexOf(active) + step) % choices.length)?.uuid);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  // On the window, to come before a dialog, which Escape would close.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => handleKey(event);
    window.addEventListener("keydown", listener, { capture: true });
    return () => window.removeEventListener("keydown", listener, { capture: true });
  }, []);

  useLayoutEffect(() => {
    onActive(activeId);
    return () => onActive(undefined);
  }, [onActive, activeId]);

  return (
    <Popover.Root open={isShown}>
      <Popover.Anchor virtualRef={anchor} />
      <Popover.Portal>
        <Popover.Content
          id={id}
          role={active ? "listbox" : "status"}
          aria-label={t("picker")}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onMouseDown={(event) => event.preventDefault()}
          className="z-50 w-80 max-w-[calc(100vw-1rem)] rounded-lg border bg-raised p-1 shadow-float outline-none data-[state=open]:animate-appear"
        >
          {!active && <p className="px-2 py-1.5 text-muted">{note}</p>}
          {choices.map((choice) => (
            // biome-ignore lint/a11y/useFocusableInteractive: the text keeps the focus, and names its active option.
            // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are handled above.
            <div
              key={choice.uuid}
              id={`${id}-${choice.uuid}`}
              role="option"
              aria-selected={choice === active}
              onPointerMove={() => setChosenUuid(choice.uuid)}
              onClick={() => onPick(choice)}
              className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 aria-selected:bg-subtle"
            >
              <Avatar actor={choice} />
              <span className="min-w-0 flex-1 truncate">{choice.name}</span>
              <Standing choice={choice} />
            </div>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Standing({ choice: { type, email, online, activeCount } }: { choice: Choice }): ReactNode {
  const t = useWords();
  const facts = [t(online ? "online" : "offline"), activeCount ? t("tasks", { count: activeCount }) : undefined];
  return (
    <span className="flex min-w-0 max-w-1/2 items-center gap-1.5 text-muted text-xs">
      {online && <span className="size-1.5 shrink-0 rounded-full bg-green" />}
      <span className="truncate">{type === "user" ? email : facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
}
