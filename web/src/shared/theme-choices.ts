import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { useTranslation } from "react-i18next";
import { THEMES, type Theme } from "../ui/theme.ts";

const ICONS = { system: Monitor, light: Sun, dark: Moon };

export function useThemeChoices(): { value: Theme; label: string; icon: LucideIcon }[] {
  const { t } = useTranslation("shared");
  return THEMES.map((value) => ({ value, label: t(`theme.${value}`), icon: ICONS[value] }));
}
