import { useCallback, useMemo, useSyncExternalStore } from "react";

/** Holds each value that was set, so that a full or forbidden storage costs only its survival of a reload. */
const inMemory = new Map<string, string | null>();
const changes = new EventTarget();

type StorageName = "localStorage" | "sessionStorage";
type Stored<Value> = [value: Value, set: (value: Value) => void, clear: () => void];

function attempt<Value>(action: () => Value): Value | null {
  try {
    return action();
  } catch {
    return null;
  }
}

function useStored<Value>(storage: StorageName, key: string, initial: Value): Stored<Value> {
  const subscribe = useCallback(
    (listener: () => void) => {
      changes.addEventListener(key, listener);
      return () => changes.removeEventListener(key, listener);
    },
    [key],
  );
  const json = useSyncExternalStore(subscribe, () => {
    if (!inMemory.has(key))
      inMemory.set(
        key,
        attempt(() => window[storage].getItem(key)),
      );
    return inMemory.get(key);
  });
  const value = useMemo((): Value | undefined => (json ? JSON.parse(json) : undefined), [json]);

  function store(next: string | null): void {
    inMemory.set(key, next);
    attempt(() => (next === null ? window[storage].removeItem(key) : window[storage].setItem(key, next)));
    changes.dispatchEvent(new Event(key));
  }

  return [value === undefined ? initial : value, (next) => store(JSON.stringify(next)), () => store(null)];
}

/** Unsent input. It survives unmounting, a reload and an expired sign-in, within its tab. */
export function useDraft<Value>(key: string, initial: Value): Stored<Value> {
  return useStored("sessionStorage", `chorus.draft.${key}`, initial);
}

/** A choice that this browser remembers, such as list or grid. */
export function usePreference<Value>(key: string, initial: Value): Stored<Value> {
  return useStored("localStorage", `chorus.preference.${key}`, initial);
}

export function forgetDrafts(): void {
  inMemory.clear();
  attempt(() => sessionStorage.clear());
}
