import { type ReactNode, use } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { useHotkey } from "./keyboard.tsx";
import { Unread } from "./unread.ts";

/** A button that its `keys` press too. A held key acts once, or it would decide each next item as that opens. */
export function KeyedButton({ onPress, ...props }: ButtonProps & { onPress(): void }): ReactNode {
  const { keys = [], pending } = props;
  const disabledReason = use(Unread)?.reason ?? props.disabledReason;
  useHotkey(keys, ({ repeat }) => repeat || onPress(), !pending && !disabledReason);
  return <Button aria-keyshortcuts={props.keys} onClick={onPress} {...props} disabledReason={disabledReason} />;
}
