import { Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

/** Never cut short: whoever approves a command must see all that will run. */
export function CheckCommand({ command }: { command: string }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <p title={t("checkCommand")} className="flex min-w-0 gap-1.5 text-muted text-xs">
      <Terminal role="img" aria-label={t("checkCommand")} className="mt-px size-3.5" />
      <code className="min-w-0 whitespace-pre-wrap">{command}</code>
    </p>
  );
}
