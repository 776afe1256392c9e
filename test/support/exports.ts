import type { Backlog } from "../../src/backlogs/backlog.ts";
import { exportProject } from "../../src/backlogs/export.ts";
import { readBacklog } from "../../src/backlogs/read.ts";
import type { ExportFormat, ProjectFile } from "../../src/contract/project-export.ts";

/** `api` is a person's or an agent's. */
export async function exportedText(api, projectUuid: string, format: ExportFormat): Promise<string> {
  return (await exportProject(api, projectUuid, format)).pieces.join("");
}

export async function exported(api, projectUuid: string): Promise<ProjectFile> {
  return JSON.parse(await exportedText(api, projectUuid, "json"));
}

export function backlogIn(text: string, path = "export.json"): Backlog {
  return readBacklog([{ path, bytes: new TextEncoder().encode(text) }]);
}

/** With each uuid named by where it first appears, and without the prefix, so that two projects can be compared. */
export function anonymous(file: ProjectFile): ProjectFile {
  const names = new Map(
    [...file.ideas, ...file.proposals, ...file.documents, ...file.tasks].map(({ uuid }, index) => [
      uuid,
      `record ${index}`,
    ]),
  );
  const rename = (field: string, value) =>
    field === "key" ? value.replace(file.project.prefix, "") : (names.get(value) ?? value);
  return JSON.parse(JSON.stringify({ ...file, project: undefined }, rename));
}
