import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useThemeChoices } from "../shared/theme-choices.ts";
import { Section } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { chooseTheme, useTheme } from "../ui/theme.ts";

export function ThemeSetting(): ReactNode {
  const { t } = useTranslation(["shared", "language"]);
  const title = t("theme.title");
  const choice = (
    <Segmented
      label={title}
      value={useTheme()}
      onChange={chooseTheme}
      options={useThemeChoices()}
      className="shrink-0"
    />
  );
  return <Section title={title} description={t("language:hint")} actions={choice} />;
}
