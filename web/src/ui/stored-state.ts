import { useMemo } from "react";
import { ANY_KEY, load, type StorageName, storageChanges, store } from "./browser-storage.ts";
import { draftKey, draftNames, forgetDraft, loadDraft, storeDraft } from "./drafts.ts";
import { useAnnounced } from "./use-announced.ts";

type Stored<Value> = [value: Value, set: (value: Value) => void, clear: () => void];

function useParsed<Value>(key: string, read: () => string | null, initial: Value): Value {
  const json = useAnnounced(storageChanges, key, read);
  const value = useMemo((): Value | undefined => (json ? JSON.parse(json) : undefined), [json]);
  return value === undefined ? initial : value;
}

export function useStored<Value>(storage: StorageName, key: string, initial: Value): Stored<Value> {
  return [
    useParsed(key, () => load(storage, key), initial),
    (next) => store(storage, key, JSON.stringify(next)),
    () => store(storage, key, null),
  ];
}

/** A choice that this browser remembers for whoever uses it, such as list or grid. */
export function usePreference<Value>(key: string, initial: Value): Stored<Value> {
  return useStored("localStorage", `chorus.preference.${key}`, initial);
}

/** A draft as it is now, for a caller that may have outlived its last render. */
export function readDraft<Value>(name: string, initial: Value): Value {
  const json = loadDraft(name);
  return json ? JSON.parse(json) : initial;
}

/** Changes a draft as it is now. Back at `initial`, it is gone. */
export function changeDraft<Value>(name: string, initial: Value, change: (value: Value) => Value): void {
  const after = JSON.stringify(change(readDraft(name, initial)));
  if (after === JSON.stringify(initial)) forgetDraft(name);
  else if (after !== loadDraft(name)) storeDraft(name, after);
}

/**
 * Unsent input. It survives its form, a reload, a closed tab and an ended sign-in, and the person finds it under
 * "Unsent text". Put the uuid of its record in the name, so that it is also shown if the record is deleted.
 */
export function useDraft<Value>(name: string, initial: Value): Stored<Value> {
  return [
    useParsed(draftKey(name), () => loadDraft(name), initial),
    (next) => changeDraft(name, initial, () => next),
    () => forgetDraft(name),
  ];
}

export function useDraftNames(): string[] {
  return JSON.parse(useAnnounced(storageChanges, ANY_KEY, () => JSON.stringify(draftNames())));
}

/** The draft of a message. `dropSent` takes out `text` as it is in this render, and leaves what is typed after that. */
export function useMessageDraft(name: string): [text: string, set: (text: string) => void, dropSent: () => void] {
  const [text, set] = useDraft(name, "");
  const dropSent = (): void =>
    changeDraft(name, "", (now) => (now.startsWith(text) ? now.slice(text.length).trimStart() : now));
  return [text, set, dropSent];
}
