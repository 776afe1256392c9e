import { useAnnounced } from "./use-announced.ts";

export interface Deferred<Module> {
  load(): Promise<Module>;
  /** Gives the module once it has arrived, and does not ask for it. */
  useLoaded(): Module | undefined;
}

/**
 * Keeps code that only answers a person's action off the first page. It is fetched at the first click or key, so that
 * it is there when it is needed, even if the server has gone by then.
 */
export function onFirstTouch<Module>(fetchModule: () => Promise<Module>): Deferred<Module> {
  let loaded: Module | undefined;
  const arrival = new EventTarget();

  async function load(): Promise<Module> {
    loaded = await fetchModule();
    arrival.dispatchEvent(new Event("loaded"));
    return loaded;
  }

  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => load().catch(() => {}), { once: true, capture: true });
  return { load, useLoaded: () => useAnnounced(arrival, "loaded", () => loaded) };
}
