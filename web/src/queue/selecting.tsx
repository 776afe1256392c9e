import { Hammer, ListX, SquareCheckBig, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { Scope } from "../tasks/types.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { askToStart, useStop } from "./actions.tsx";
import { QueueSummary } from "./queued.tsx";
import { type Selection, SelectionContext, useSelection } from "./selection.ts";
import { useWords } from "./words.ts";

export function SelectButton({ isOn, onToggle }: { isOn: boolean; onToggle(): void }): ReactNode {
  const t = useWords();
  return (
    <KeyedButton
      icon={SquareCheckBig}
      keys="s"
      aria-pressed={isOn}
      onPress={onToggle}
      className="aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent max-md:w-8 max-md:px-0"
    >
      <span className="max-md:sr-only">{t("select.action")}</span>
    </KeyedButton>
  );
}

interface SelectingProps {
  scope: Scope;
  isOn: boolean;
  onLeave(): void;
  children: ReactNode;
}

/** Puts a bar below a board or a list: for its selection, or else for what is queued. Key it by `scope`. */
export function Selecting({ scope, isOn, onLeave, children }: SelectingProps): ReactNode {
  const selection = useSelection(scope);
  const clear = useEffectEvent(selection.clear);
  useEffect(() => {
    if (!isOn) clear();
  }, [isOn]);
  return (
    <SelectionContext value={isOn ? selection : null}>
      {children}
      {isOn ? (
        <SelectionBar projectUuid={scope.projectUuid} selection={selection} onLeave={onLeave} />
      ) : (
        <QueueSummary projectUuid={scope.projectUuid} />
      )}
    </SelectionContext>
  );
}

interface SelectionBarProps {
  projectUuid: string;
  selection: Selection;
  onLeave(): void;
}

function SelectionBar({ projectUuid, selection, onLeave }: SelectionBarProps): ReactNode {
  const t = useWords();
  const { uuids, selectBetween, selectAll, clear } = selection;
  const stop = useStop(onLeave);
  const selected = () => ({ projectUuid, taskUuids: [...uuids] });
  const disabledReason = uuids.size === 0 && t("select.first");
  useHotkey("escape", onLeave);
  return (
    <section
      aria-label={t("select.bar")}
      className="flex shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-t bg-canvas px-4 py-2 md:px-6"
    >
      <div className="flex grow flex-wrap items-center gap-1">
        <IconButton icon={X} label={t("select.leave")} onClick={onLeave} className="-ml-1.5 w-7 px-0" />
        <span role="status" className="mr-1 font-medium tabular-nums">
          {t("select.count", { total: uuids.size })}
        </span>
        <KeyedButton variant="ghost" size="sm" keys="a" onPress={selectAll}>
          {t("select.all")}
        </KeyedButton>
        {selectBetween && (
          <Button variant="ghost" size="sm" tooltip={t("select.betweenHint")} onClick={selectBetween}>
            {t("select.between")}
          </Button>
        )}
        {uuids.size > 0 && !selectBetween && (
          <Button variant="ghost" size="sm" onClick={clear}>
            {t("select.none")}
          </Button>
        )}
      </div>
      <div className="ml-auto flex flex-wrap justify-end gap-2">
        <Button
          icon={ListX}
          disabledReason={disabledReason}
          pending={stop.isPending}
          onClick={() => stop.mutate(selected())}
        >
          {t("stop.action")}
        </Button>
        <KeyedButton
          variant="primary"
          icon={Hammer}
          keys="d"
          disabledReason={disabledReason}
          onPress={() => askToStart(selected(), onLeave)}
        >
          {t("start.action")}
        </KeyedButton>
      </div>
    </section>
  );
}
