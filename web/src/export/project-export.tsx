import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { EXPORT_FORMATS, type ExportFormat } from "../../../src/contract/project-export.ts";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { Section } from "../ui/page.tsx";
import { useExport } from "./use-export.ts";
import { useWords } from "./words.ts";

function useProjectExport(): ReturnType<typeof useExport<ExportFormat>> {
  const projectUuid = useProjectUuid();
  return useExport(async (format: ExportFormat) =>
    (await import("./save-project.ts")).saveProject(projectUuid, format),
  );
}

export function ProjectExportItems(): ReactNode {
  const t = useWords();
  const { run } = useProjectExport();
  return EXPORT_FORMATS.map((format) => (
    <MenuItem key={format} icon={Download} onSelect={() => run(format)}>
      {t(`project.${format}`)}
    </MenuItem>
  ));
}

export function ProjectExportSection(): ReactNode {
  const t = useWords();
  const { run, pending } = useProjectExport();
  return (
    <Section title={t("export")}>
      <div className="card divide-y">
        {EXPORT_FORMATS.map((format) => (
          <div key={format} className="flex flex-wrap items-center justify-between gap-3 p-4">
            <p className="flex-1 basis-64 text-muted">{t(`project.${format}Hint`)}</p>
            <Button icon={Download} pending={pending === format} onClick={() => run(format)}>
              {t(`project.${format}`)}
            </Button>
          </div>
        ))}
      </div>
    </Section>
  );
}
