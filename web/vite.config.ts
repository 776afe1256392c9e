import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { LIMITS } from "../src/core/fields.ts";
import { routeOf } from "../src/core/operation.ts";
import { CATALOGUE } from "../src/server/catalogue.ts";

const routes = Object.fromEntries(CATALOGUE.map(([name, operation]) => [name, routeOf(operation)]));

export default defineConfig({
  plugins: [react(), tailwindcss()],
  define: { OPERATION_ROUTES: JSON.stringify(routes), DOCUMENT_BYTES: LIMITS.documentBytes },
  build: {
    // The Content-Security-Policy admits no font from a data: URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // Mermaid's parts are large, and load only with a diagram.
    chunkSizeWarningLimit: 2000,
  },
});
