import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ApiError } from "../api/client.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { toast } from "../ui/toast.tsx";
import type { Format, Source } from "./save.ts";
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
  const [pending, setPending] = useState(false);

  async function run(format: Format): Promise<void> {
    setPending(true);
    try {
      const { save } = await import("./save.ts");
      await save(source, format);
    } catch (error) {
      if (error instanceof ApiError) toast.error(error.message);
      else toast.error(t("failed"), { description: (error as Error).message });
    } finally {
      setPending(false);
    }
  }

  const button = { icon: Download, pending, className };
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
