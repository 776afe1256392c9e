import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: resolve(import.meta.dirname, "../.."),
  test: {
    include: ["test/forges/*.test.ts"],
    globalSetup: ["test/support/setup/run.ts", "test/forges/setup.ts"],
    maxWorkers: 1,
    unstubGlobals: true,
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
