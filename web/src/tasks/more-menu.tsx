import { Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { showError } from "../api/hooks.ts";
import { ProjectExportItems } from "../export/project-export.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";

function useImport(): () => void {
  const projectUuid = useProjectUuid();
  return () =>
    import("../imports/import-dialog.tsx").then(({ importBacklog }) => importBacklog(projectUuid), showError);
}

export function ImportButton(): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Button variant="primary" icon={Upload} onClick={useImport()}>
      {t("import")}
    </Button>
  );
}

/** What the tasks page does with the whole backlog. */
export function MoreMenu(): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Menu label={t("importAndExport")}>
      <MenuItem icon={Upload} onSelect={useImport()}>
        {t("import")}
      </MenuItem>
      <MenuSeparator />
      <ProjectExportItems />
    </Menu>
  );
}
