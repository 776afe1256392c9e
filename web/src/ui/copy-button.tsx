import { t } from "i18next";
import { Copy, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./button.tsx";
import { toast } from "./toast.tsx";

export async function copyText(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast.success(t("copied"), { id: "copy" });
  } catch {
    toast.error(t("copyFailed"), { id: "copy" });
  }
}

export function CopyButton({
  text,
  label,
  icon = Copy,
  className,
}: {
  text: string;
  label?: string;
  icon?: LucideIcon;
  className?: string;
}): ReactNode {
  const { t } = useTranslation();
  return <IconButton icon={icon} label={label ?? t("copy")} onClick={() => copyText(text)} className={className} />;
}
