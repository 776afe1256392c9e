import type { CSSProperties, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type * as Sonner from "sonner";
import { useAnnounced } from "./use-announced.ts";

const TOAST_COLOURS = {
  "--normal-bg": "var(--color-raised)",
  "--normal-text": "var(--color-fg)",
  "--normal-border": "var(--color-line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

let sonner: typeof Sonner | undefined;
const arrival = new EventTarget();

/** The library is kept off the first page. Calls take effect in the order in which they were made. */
async function load(): Promise<typeof Sonner.toast> {
  sonner = await import("sonner");
  arrival.dispatchEvent(new Event("loaded"));
  return sonner.toast;
}

// A toast may have to say that the server is gone, so the first touch fetches the library while it is there.
for (const type of ["pointerdown", "keydown"])
  addEventListener(type, () => load().catch(() => {}), { once: true, capture: true });

function show(kind: "message" | "success" | "warning" | "error" | "loading") {
  return (message: ReactNode, options?: Sonner.ExternalToast): void =>
    void load().then(
      (loaded) => loaded[kind](message, options),
      // The server went away first. A failed action must still be told.
      () => kind === "error" && alert(message),
    );
}

export const toast = {
  message: show("message"),
  success: show("success"),
  warning: show("warning"),
  error: show("error"),
  loading: show("loading"),
  /** Without an id, all of them. */
  dismiss: (id?: string): void => void load().then((loaded) => loaded.dismiss(id)),
};

export function Toasts(): ReactNode {
  const { t } = useTranslation();
  const Toaster = useAnnounced(arrival, "loaded", () => sonner?.Toaster);
  return (
    Toaster && (
      <Toaster
        theme="system"
        position="bottom-center"
        style={TOAST_COLOURS}
        containerAriaLabel={t("messages")}
        toastOptions={{ closeButtonAriaLabel: t("close") }}
      />
    )
  );
}
