/** Holds each value that was set, so that a full or forbidden storage costs only its survival of a reload. */
const inMemory = { localStorage: new Map<string, string | null>(), sessionStorage: new Map<string, string | null>() };

export type StorageName = keyof typeof inMemory;

/** Dispatches `ANY_KEY`, and an event named after the key, for each change that this tab or another makes. */
export const storageChanges = new EventTarget();
export const ANY_KEY = "*";

function attempt<Value>(action: () => Value): Value | null {
  try {
    return action();
  } catch {
    return null;
  }
}

function remember(storage: StorageName, key: string, json: string | null): void {
  inMemory[storage].set(key, json);
  for (const name of [key, ANY_KEY]) storageChanges.dispatchEvent(new Event(name));
}

addEventListener("storage", ({ key, newValue }) => key && remember("localStorage", key, newValue));

export function load(storage: StorageName, key: string): string | null {
  const known = inMemory[storage].get(key);
  if (known !== undefined) return known;
  const json = attempt(() => window[storage].getItem(key));
  inMemory[storage].set(key, json);
  return json;
}

/** Null removes the key. Returns whether the browser kept the value. */
export function store(storage: StorageName, key: string, json: string | null): boolean {
  const outcome = attempt(() => (json === null ? window[storage].removeItem(key) : window[storage].setItem(key, json)));
  // A value that does not fit must not leave an older one in its place.
  if (outcome === null) attempt(() => window[storage].removeItem(key));
  remember(storage, key, json);
  return outcome !== null;
}

export function storedKeys(storage: StorageName, prefix: string): string[] {
  const keys = new Set([...inMemory[storage].keys(), ...(attempt(() => Object.keys(window[storage])) ?? [])]);
  return [...keys].filter((key) => key.startsWith(prefix) && load(storage, key) !== null);
}
