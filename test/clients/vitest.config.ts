import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

/** `run.ts` starts this inside the namespace. */
export default defineConfig({
  root: resolve(import.meta.dirname, "../.."),
  test: {
    include: ["test/clients/*.test.ts"],
    globalSetup: "test/clients/support/setup.ts",
    maxWorkers: 1,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
