import { type Dispatch, type SetStateAction, useEffect, useEffectEvent, useMemo, useState } from "react";
import { ownerIsAway, pageOwner } from "../api/owner.ts";
import { useAnnounced } from "./use-announced.ts";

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

function load(storage: StorageName, key: string): string | null | undefined {
  if (!inMemory.has(key))
    inMemory.set(
      key,
      attempt(() => window[storage].getItem(key)),
    );
  return inMemory.get(key);
}

function store(storage: StorageName, key: string, json: string | null): void {
  inMemory.set(key, json);
  attempt(() => (json === null ? window[storage].removeItem(key) : window[storage].setItem(key, json)));
  changes.dispatchEvent(new Event(key));
}

function useStored<Value>(storage: StorageName, key: string, initial: Value): Stored<Value> {
  const json = useAnnounced(changes, key, () => load(storage, key));
  const value = useMemo((): Value | undefined => (json ? JSON.parse(json) : undefined), [json]);
  return [
    value === undefined ? initial : value,
    (next) => store(storage, key, JSON.stringify(next)),
    () => store(storage, key, null),
  ];
}

/** A draft is stored under its person, so whoever uses the tab next is shown only their own. */
function draftKey(name: string): string {
  return `chorus.draft.${pageOwner()?.uuid}.${name}`;
}

/** Unsent input. It survives unmounting, a reload and an expired sign-in, within its tab. */
export function useDraft<Value>(name: string, initial: Value): Stored<Value> {
  return useStored("sessionStorage", draftKey(name), initial);
}

/** Changes a draft as it is now, for a caller that may have outlived its last render. */
export function changeDraft<Value>(name: string, initial: Value, change: (value: Value) => Value): void {
  const json = load("sessionStorage", draftKey(name));
  store("sessionStorage", draftKey(name), JSON.stringify(change(json ? JSON.parse(json) : initial)));
}

/**
 * Input that ends with its form, as a dialog's does. Only if the sign-in ends under it does it become a draft, which
 * the form of that name takes up when its person next opens it. Without a name it is never stored.
 */
export function useFormState<Value>(
  name: string | undefined,
  initial: Value,
): [Value, Dispatch<SetStateAction<Value>>] {
  const key = name && draftKey(`form.${name}`);
  const [value, setValue] = useState((): Value => {
    const json = key && load("sessionStorage", key);
    return json ? JSON.parse(json) : initial;
  });
  const latest = useEffectEvent(() => JSON.stringify(value));
  useEffect(() => {
    if (!key) return;
    store("sessionStorage", key, null);
    return () => {
      if (ownerIsAway()) store("sessionStorage", key, latest());
    };
  }, [key]);
  return [value, setValue];
}

/** A choice that this browser remembers for whoever uses it, such as list or grid. */
export function usePreference<Value>(key: string, initial: Value): Stored<Value> {
  return useStored("localStorage", `chorus.preference.${key}`, initial);
}

/** Those of the page's person. Another's stay, for when they sign in here again. */
export function forgetDrafts(): void {
  const keys = [...inMemory.keys(), ...(attempt(() => Object.keys(sessionStorage)) ?? [])];
  for (const key of keys) if (key.startsWith(draftKey(""))) store("sessionStorage", key, null);
}
