import type { CSSProperties, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type * as Sonner from "sonner";
import { onFirstTouch } from "./on-first-touch.ts";
import { useTheme } from "./theme.ts";

const TOAST_COLOURS = {
  "--normal-bg": "var(--color-raised)",
  "--normal-text": "var(--color-fg)",
  "--normal-border": "var(--color-line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

const sonner = onFirstTouch(() => import("sonner"));

/** Calls take effect in the order in which they were made. */
function show(kind: "message" | "success" | "warning" | "error" | "loading") {
  return (message: ReactNode, options?: Sonner.ExternalToast): void =>
    void sonner.load().then(
      (loaded) => loaded.toast[kind](message, options),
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
  dismiss: (id?: string): void => void sonner.load().then((loaded) => loaded.toast.dismiss(id)),
};

export function Toasts(): ReactNode {
  const { t } = useTranslation();
  const theme = useTheme();
  const Toaster = sonner.useLoaded()?.Toaster;
  return (
    Toaster && (
      <Toaster
        theme={theme}
        position="bottom-center"
        style={TOAST_COLOURS}
        containerAriaLabel={t("messages")}
        // An open dialog turns the pointer off for the rest of the page.
        toastOptions={{ className: "pointer-events-auto", closeButtonAriaLabel: t("close") }}
      />
    )
  );
}
