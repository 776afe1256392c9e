import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { cn } from "./style.ts";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

const KEY_LABELS: Record<string, string> = {
  mod: IS_APPLE ? "⌘" : "Ctrl",
  enter: "↵",
  escape: "Esc",
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
};

/** Safari ends a composition before the keydown that confirms it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

export function isTextField(target: EventTarget | null): target is HTMLElement {
  const fields = "textarea, select, [role=textbox], input:not([type=checkbox], [type=radio])";
  return target instanceof Element && target.matches(fields);
}

/** `keys` is a key's name in lower case, after an optional `mod+`: "j", "arrowdown", "mod+enter". */
export function isPressed(event: KeyboardEvent, keys: string): boolean {
  const pressed = `${event.metaKey || event.ctrlKey ? "mod+" : ""}${event.key?.toLowerCase()}`;
  return pressed === keys && !event.altKey && !isComposing(event);
}

/** A shortcut of the page. It rests while a dialog or menu is open and, without `mod`, while a person types. */
export function useHotkey(keys: string | string[], run: (event: KeyboardEvent) => void, enabled = true): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const match = [keys].flat().find((one) => isPressed(event, one));
    if (!match || event.defaultPrevented || document.querySelector("[data-modal], [role=menu]")) return;
    if (isTextField(event.target) && !match.startsWith("mod+")) return;
    if (match === "enter" && (event.target as Element).closest("a, button, summary")) return;
    event.preventDefault();
    run(event);
  });
  useEffect(() => {
    if (!enabled) return;
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, [enabled]);
}

export function Kbd({ keys, className }: { keys: string; className?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <span aria-hidden className={cn("inline-flex text-muted max-md:hidden", className)}>
      <kbd className="min-w-4.5 rounded border border-current/30 px-1 text-center font-medium font-sans text-[11px] leading-4">
        {keys
          .split("+")
          .map((key) => KEY_LABELS[key] ?? (key === "space" ? t("spaceKey") : key.toUpperCase()))
          .join(" ")}
      </kbd>
    </span>
  );
}
