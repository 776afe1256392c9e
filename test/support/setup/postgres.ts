import type { TestProject } from "vitest/node";
import { startPostgres } from "../postgres.ts";

export default async function setup(project: TestProject) {
  const postgres = await startPostgres();
  project.provide("postgresUrl", postgres.url);
  return () => postgres.remove();
}
