import { networkInterfaces, tmpdir } from "node:os";
import type { TestProject } from "vitest/node";

export default function setup(project: TestProject) {
  if (Object.keys(networkInterfaces()).join() !== "lo" || !process.env.CHORUS_TEST_BIN) {
    throw new Error("Real clients run only where they can reach nothing else. Use: npm run test:clients");
  }
  project.provide("scratch", tmpdir());
}
