import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { exportProject, ProjectKeptChanging } from "../backlogs/export.ts";
import type { ExportApi } from "../backlogs/export-pages.ts";
import { type ConnectionFlags, resolveConnection } from "../client/connection.ts";
import { ClientError, isRefusedByChorus, messageOf, ToolFailure } from "../client/errors.ts";
import type { Endpoint } from "../client/http.ts";
import { rest } from "../client/rest.ts";
import type { ExportFormat } from "../contract/project-export.ts";
import { writePrivately } from "../db/backup/file.ts";

interface ExportFlags extends ConnectionFlags {
  project: string;
  format?: ExportFormat;
  output?: string;
}

function exportApi(endpoint: Endpoint): ExportApi {
  const path = (project: string): string => `/projects/${encodeURIComponent(project)}/export`;
  return {
    getExportHead: ({ projectUuid }) => rest(endpoint, "GET", path(projectUuid)),
    getExportPage: ({ projectUuid, type, ...query }) =>
      rest(endpoint, "GET", `${path(projectUuid)}/${type}`, { query }),
  };
}

function requireFitTarget(file: string): void {
  if (!existsSync(dirname(file)))
    throw new ClientError(`There is no folder ${resolve(dirname(file))}. Create it, or name a file elsewhere.`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new ClientError(`${file} is not a file. Name a file to write, or leave --output out for standard output.`);
}

/** A terminal would act on the control characters in an agent's text. A pipe gets them as they are. */
function print(pieces: string[]): Promise<void> {
  const harmless = (piece: string): string => piece.replace(/[^\P{Cc}\t\n\r]|\r(?!\n)|\p{Bidi_Control}/gu, "\uFFFD");
  return pipeline(process.stdout.isTTY ? pieces.map(harmless) : pieces, process.stdout);
}

/** `chorus export` */
export async function exportCommand({ project, output, format, ...flags }: ExportFlags): Promise<void> {
  const file = output === "-" ? undefined : output;
  if (file) requireFitTarget(file);
  const api = exportApi(resolveConnection(flags));
  const chosen = format ?? (/\.csv$/i.test(file ?? "") ? "csv" : "json");
  const { project: found, pieces } = await exportProject(api, project, chosen).catch((error) => {
    const isRefused = error instanceof ProjectKeptChanging || isRefusedByChorus(error);
    throw isRefused ? new ToolFailure(error.message) : error;
  });

  await (file ? writePrivately(file, (stream) => pipeline(pieces, stream)) : print(pieces)).catch((error) => {
    // The reader, such as `head`, has all that it wants.
    if (error.code !== "EPIPE") throw new ClientError(`The export could not be written: ${messageOf(error)}.`);
  });
  if (file) console.error(`Exported ${found.prefix} to ${resolve(file)}.`);
}
