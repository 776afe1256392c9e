import type { ExportedProject, ExportFormat } from "../contract/project-export.ts";
import { csvPieces, readTaskRows } from "./export-csv.ts";
import { jsonPieces, readProjectFile } from "./export-json.ts";
import { type ExportApi, type ExportOptions, ProjectPages } from "./export-pages.ts";

const TRIES = 5;

const WRITERS: Record<ExportFormat, (pages: ProjectPages) => Promise<string[]>> = {
  json: async (pages) => jsonPieces(await readProjectFile(pages)),
  csv: async (pages) => csvPieces(await readTaskRows(pages)),
};

export class ProjectKeptChanging extends Error {
  constructor() {
    super(`Proposals were decided or imports finished during each of ${TRIES} tries to read the project. Try again.`);
  }
}

export interface ProjectExport {
  project: ExportedProject;
  /** The file's text, to be written one after the other. */
  pieces: string[];
}

/**
 * Agents go on working between two pages. An approval there would leave the file with both a pending proposal and its
 * tasks, so a change of that size makes it start again.
 */
export async function exportProject(
  api: ExportApi,
  projectUuid: string,
  format: ExportFormat,
  options: ExportOptions = {},
): Promise<ProjectExport> {
  let head = await api.getExportHead({ projectUuid });
  for (let tries = 0; tries < TRIES; tries++) {
    const { project, stamp } = head;
    const pieces = await WRITERS[format](new ProjectPages(api, project, options));
    head = await api.getExportHead({ projectUuid: project.uuid });
    if (head.stamp === stamp) return { project, pieces };
  }
  throw new ProjectKeptChanging();
}
