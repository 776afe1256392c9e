import { defineConfig } from "vitest/config";
import { postgresBin } from "./test/support/programs.ts";

const UNIT_TESTS = "{src,web,plugins}/**/*.unit.test.ts";

/** Files in one worker share its database, and each test brings its own company. */
const onDatabase = {
  include: ["src/**/*.test.ts", "test/api/**/*.test.ts"],
  exclude: [UNIT_TESTS],
  isolate: false,
  maxWorkers: 2,
  testTimeout: 60_000,
  hookTimeout: 60_000,
};

export default defineConfig({
  test: {
    // For two cores. The system tests often wait for a timer, a download or another process, so they take one more.
    maxWorkers: 3,
    globalSetup: "test/support/setup/run.ts",
    projects: [
      { test: { name: "unit", include: [UNIT_TESTS], isolate: false, maxWorkers: 2 } },
      {
        test: {
          ...onDatabase,
          name: "embedded",
          include: [...onDatabase.include, "test/embedded/**/*.test.ts"],
          globalSetup: "test/support/setup/embedded.ts",
        },
      },
      {
        test: {
          ...onDatabase,
          name: "postgres",
          include: postgresBin ? onDatabase.include : [],
          globalSetup: "test/support/setup/postgres.ts",
        },
      },
      {
        test: {
          name: "system",
          sequence: { groupOrder: 1 },
          include: ["test/{system,browser}/**/*.test.ts"],
          globalSetup: ["test/support/setup/system.ts", ...(postgresBin ? ["test/support/setup/postgres.ts"] : [])],
          isolate: false,
          unstubEnvs: true,
          unstubGlobals: true,
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
