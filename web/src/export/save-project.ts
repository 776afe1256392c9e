import { t } from "i18next";
import { exportProject, ProjectKeptChanging } from "../../../src/backlogs/export.ts";
import type { ExportApi } from "../../../src/backlogs/export-pages.ts";
import type { ExportFormat } from "../../../src/contract/project-export.ts";
import { call } from "../api/client.ts";
import { toast } from "../ui/toast.tsx";
import { download } from "./download.ts";
import { fileName } from "./file-name.ts";

const MEDIA_TYPES: Record<ExportFormat, string> = { json: "application/json", csv: "text/csv" };

const api: ExportApi = {
  getExportHead: (input) => call("getExportHead", input),
  getExportPage: (input) => call("getExportPage", input),
};

export async function saveProject(projectUuid: string, format: ExportFormat): Promise<void> {
  const id = `export ${performance.now()}`;
  const onProgress = (count: number): void => toast.loading(t("project.reading", { ns: "export", count }), { id });
  try {
    const { project, pieces } = await exportProject(api, projectUuid, format, { onProgress });
    download(new Blob(pieces, { type: MEDIA_TYPES[format] }), fileName(project.name, format));
  } catch (error) {
    if (!(error instanceof ProjectKeptChanging)) throw error;
    toast.error(t("project.keptChanging", { ns: "export" }));
  } finally {
    toast.dismiss(id);
  }
}
