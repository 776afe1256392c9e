import { useAnnounced } from "./use-announced.ts";
import { useMedia } from "./use-media.ts";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

/** public/theme.js reads the same key. */
const STORAGE_KEY = "chorus.theme";
const changes = new EventTarget();
const root = document.documentElement;

function show(theme: string | null): void {
  root.dataset.theme = theme ?? "system";
  changes.dispatchEvent(new Event("change"));
}

// The choice belongs to the browser, so its other tabs follow.
addEventListener("storage", ({ key, newValue }) => key === STORAGE_KEY && show(newValue));

export function chooseTheme(theme: Theme): void {
  show(theme);
  try {
    localStorage.setItem(STORAGE_KEY, theme);
  } catch {
    // Without storage, the choice lasts until the page is loaded again.
  }
}

export function useTheme(): Theme {
  return useAnnounced(changes, "change", () => THEMES.find((theme) => theme === root.dataset.theme) ?? "system");
}

/** For what cannot use `light-dark()` in CSS, such as a picture that a library draws. */
export function useIsDark(): boolean {
  const theme = useTheme();
  const isSystemDark = useMedia("(prefers-color-scheme: dark)");
  return theme === "system" ? isSystemDark : theme === "dark";
}
