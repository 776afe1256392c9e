import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import type { Format, Source } from "./save.ts";
import { useExport } from "./use-export.ts";
import { useWords } from "./words.ts";

const FORMATS: Format[] = ["md", "pdf", "docx"];

interface ExportMenuProps {
  /** `{documentUuid}`, which is fetched, or a document or draft at hand. */
  source: Source;
  /** Makes the button an icon for a row, named after this title. */
  iconFor?: string;
  className?: string;
}

export function ExportMenu({ source, iconFor, className }: ExportMenuProps): ReactNode {
  const t = useWords();
  const { run, pending } = useExport(async (format: Format) => (await import("./save.ts")).save(source, format));

  const button = { icon: Download, pending: Boolean(pending), className };
  const trigger = iconFor ? (
    <IconButton {...button} label={t("exportNamed", { title: iconFor })} tooltip={null} />
  ) : (
    <Button {...button} variant="ghost">
      <span className="max-sm:sr-only">{t("export")}</span>
    </Button>
  );

  return (
    <Menu trigger={trigger}>
      {FORMATS.map((format) => (
        <MenuItem key={format} onSelect={() => run(format)}>
          {t(`format.${format}`)}
        </MenuItem>
      ))}
    </Menu>
  );
}
