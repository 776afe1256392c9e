import { exportProject } from "../../src/backlogs/export.ts";
import type { ExportFormat, ProjectFile } from "../../src/contract/project-export.ts";

/** `api` is a person's or an agent's. */
export async function exportedText(api, projectUuid: string, format: ExportFormat): Promise<string> {
  return (await exportProject(api, projectUuid, format)).pieces.join("");
}

export async function exported(api, projectUuid: string): Promise<ProjectFile> {
  return JSON.parse(await exportedText(api, projectUuid, "json"));
}
