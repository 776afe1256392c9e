import { pageOwner } from "../api/owner.ts";
import { load, store, storedKeys } from "./browser-storage.ts";

/**
 * A draft is unsent input, stored under its person so that whoever uses the browser next is shown only their own.
 * It is stored twice. The browser's copy outlasts the tab. The tab's copy comes first, so that two tabs which write
 * in the same form do not overwrite each other.
 */

const PREFIX = "chorus.draft.";
const STORAGES = ["sessionStorage", "localStorage"] as const;

/** Where and when a draft was last written. */
export interface DraftOrigin {
  page: string;
  writtenAt: string;
}

/** The drafts that did not fit into the browser's storage, and so would go with the tab. */
const unstored = new Set<string>();

/** Another tab that writes in the same form takes the browser's copy. */
function isOnlyInThisTab(name: string): boolean {
  return unstored.has(name) || loadDraft(name) !== load("localStorage", draftKey(name));
}

addEventListener("beforeunload", (event) => draftNames().some(isOnlyInThisTab) && event.preventDefault());

// Another tab has sent or discarded the very text that this one holds.
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key?.startsWith(PREFIX) && newValue === null && load("sessionStorage", key) === oldValue)
    store("sessionStorage", key, null);
});

export function draftKey(name: string): string {
  return `${PREFIX}${pageOwner()?.uuid}.${name}`;
}

function originKey(name: string): string {
  return `chorus.origin.${pageOwner()?.uuid}.${name}`;
}

export function loadDraft(name: string): string | null {
  return load("sessionStorage", draftKey(name)) ?? load("localStorage", draftKey(name));
}

export function storeDraft(name: string, json: string): void {
  const origin: DraftOrigin = { page: location.pathname + location.search, writtenAt: new Date().toISOString() };
  store("localStorage", originKey(name), JSON.stringify(origin));
  store("sessionStorage", draftKey(name), json);
  if (store("localStorage", draftKey(name), json)) unstored.delete(name);
  else unstored.add(name);
}

/** What another tab has written in the same form since then stays. */
export function forgetDraft(name: string): void {
  const shown = loadDraft(name);
  unstored.delete(name);
  for (const storage of STORAGES) if (load(storage, draftKey(name)) === shown) store(storage, draftKey(name), null);
  if (loadDraft(name) === null) store("localStorage", originKey(name), null);
}

export function draftNames(): string[] {
  const prefix = draftKey("");
  return [...new Set(STORAGES.flatMap((storage) => storedKeys(storage, prefix)))].map((key) =>
    key.slice(prefix.length),
  );
}

export function originOf(name: string): DraftOrigin | null {
  return JSON.parse(load("localStorage", originKey(name)) ?? "null");
}

/** Those of the page's person. Another's stay, for when they sign in here again. */
export function forgetDrafts(): void {
  for (const name of draftNames()) while (loadDraft(name) !== null) forgetDraft(name);
}
