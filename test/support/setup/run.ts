import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { missingPrograms } from "../programs.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** This run's own folder. */
    scratch: string;
    /** The developer's own, for the tests that reach npm's registry. */
    proxyVariables: NodeJS.ProcessEnv;
    /** Only in the `postgres` and `system` projects. */
    postgresUrl: string | undefined;
  }
}

export default async function setup(project: TestProject) {
  const missing = missingPrograms.map((line) => `  ${line}`).join("\n");
  if (missing && process.env.CI === "true")
    throw new Error(`CI must run every test. Install what is missing:\n${missing}`);

  // The workers inherit what is left. A test that wants a proxy starts one of its own.
  const proxyVariables = Object.entries(process.env).filter(([name]) => /^(?:https?|all|no)_proxy$/i.test(name));
  for (const [name] of proxyVariables) delete process.env[name];
  project.provide("proxyVariables", Object.fromEntries(proxyVariables));

  const scratch = await mkdtemp(join(tmpdir(), "chorus-test-"));
  project.provide("scratch", scratch);

  return async () => {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    const rule = "!".repeat(100);
    if (missing) console.warn(`${rule}\nSKIPPED, because a program is not installed:\n${missing}\n${rule}`);
  };
}
