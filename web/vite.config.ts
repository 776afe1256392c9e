import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { type BuildOptions, defineConfig } from "vite";
import { LIMITS } from "../src/contract/api.ts";
import { CATALOGUE } from "../src/server/catalogue.ts";

const routes = Object.fromEntries(CATALOGUE.map(([name, { route }]) => [name, route]));

const quiet: BuildOptions["rolldownOptions"] = {
  // Libraries carry directives for the React compiler and for server components, neither of which is used here.
  onLog: (level, log, report) => log.code !== "MODULE_LEVEL_DIRECTIVE" && report(level, log),
  checks: { bundlerTimings: false },
};

export default defineConfig({
  plugins: [react(), tailwindcss()],
  define: { OPERATION_ROUTES: JSON.stringify(routes), DOCUMENT_BYTES: LIMITS.documentBytes },
  worker: { rolldownOptions: quiet },
  build: {
    // The Content-Security-Policy admits no font from a data: URL.
    assetsInlineLimit: 0,
    // Every browser that can run the app preloads modules itself.
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // Mermaid's parts are large, and load only with a diagram.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: quiet,
  },
});
