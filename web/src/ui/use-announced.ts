import { useCallback, useSyncExternalStore } from "react";

/** A value that is kept outside React. It is read again whenever `source` dispatches the event of that name. */
export function useAnnounced<Value>(source: EventTarget, name: string, read: () => Value): Value {
  const subscribe = useCallback(
    (listener: () => void) => {
      source.addEventListener(name, listener);
      return () => source.removeEventListener(name, listener);
    },
    [source, name],
  );
  return useSyncExternalStore(subscribe, read);
}
