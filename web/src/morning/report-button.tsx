import { Link, useNavigate } from "@tanstack/react-router";
import { Sunrise } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { buttonClass } from "../ui/button.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { cn } from "../ui/style.ts";
import { Tooltip } from "../ui/tooltip.tsx";

export const OPEN_KEY = "m";

/** For the Inbox's header, so that there is a way to look back when there is no news. */
export function ReportButton(): ReactNode {
  const { t } = useTranslation("inbox");
  const navigate = useNavigate();
  useHotkey(OPEN_KEY, () => navigate({ to: "/inbox/report", replace: true }));
  return (
    <Tooltip content={t("report.title")}>
      <Link
        to="/inbox/report"
        aria-label={t("report.title")}
        aria-keyshortcuts={OPEN_KEY}
        className={cn(buttonClass({ variant: "ghost", size: "sm" }), "-mr-2 w-7 px-0")}
      >
        <Sunrise />
      </Link>
    </Tooltip>
  );
}
