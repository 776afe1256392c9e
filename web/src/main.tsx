import "./theme.css";
import "./i18n.ts";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/cache.ts";
import { preferredLanguage, showLanguage } from "./language/language.ts";
import { router } from "./router.ts";

function render(): void {
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </StrictMode>,
  );
}

// If its strings cannot be loaded, the app starts in English.
showLanguage(preferredLanguage()).then(render, render);
