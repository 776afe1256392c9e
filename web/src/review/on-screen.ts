import { useEffect, useLayoutEffect, useState } from "react";

/** Where the viewer's files are on the screen. */

/** The toolbar's height, under which a file has passed out of sight. */
const TOOLBAR = 48;

export function sectionOf(root: HTMLElement | null, index: number): HTMLElement | undefined {
  return root?.querySelector<HTMLElement>(`[data-file="${index}"]`) ?? undefined;
}

function sightOf(root: HTMLElement): { top: number; bottom: number } {
  let scroller = root.parentElement;
  while (scroller && getComputedStyle(scroller).overflowY !== "auto") scroller = scroller.parentElement;
  const { top = 0, bottom = innerHeight } = scroller?.getBoundingClientRect() ?? {};
  return { top: top + TOOLBAR, bottom };
}

/** The file that has the focus, if it is in sight, and otherwise the first that is. */
export function fileInSight(root: HTMLElement | null): number | undefined {
  if (!root) return undefined;
  const sight = sightOf(root);
  const sections = [...root.querySelectorAll<HTMLElement>("[data-file]")];
  const focused = sections.filter((section) => section.contains(document.activeElement));
  const found = [...focused, ...sections].find((section) => {
    const { top, bottom } = section.getBoundingClientRect();
    return bottom > sight.top && top < sight.bottom;
  });
  return found && Number(found.dataset.file);
}

/** `fileInSight`, as the person scrolls. */
export function useFileInSight(root: HTMLElement | null): number {
  const [index, setIndex] = useState(0);
  useEffect(() => {
    function look(): void {
      const found = fileInSight(root);
      if (found !== undefined) setIndex(found);
    }
    const listening = new AbortController();
    for (const type of ["scroll", "focusin"]) addEventListener(type, look, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [root]);
  return index;
}

export function useIsWider(root: HTMLElement | null, pixels: number): boolean {
  const [isWider, setWider] = useState(false);
  useLayoutEffect(() => {
    if (!root) return;
    const measure = (): void => setWider(root.clientWidth >= pixels);
    const observer = new ResizeObserver(measure);
    observer.observe(root);
    measure();
    return () => observer.disconnect();
  }, [root, pixels]);
  return isWider;
}
