import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { toast } from "../ui/toast.tsx";
import { chooseLanguage, LANGUAGE_FACTS, LANGUAGES, type Language } from "./language.ts";

export function LanguageSetting(): ReactNode {
  const { t, i18n } = useTranslation("language");
  const choice = (
    <Select
      aria-label={t("title")}
      value={i18n.language}
      onChange={(event) => chooseLanguage(event.target.value as Language).catch(() => toast.error(t("failed")))}
      className="w-36 shrink-0"
    >
      {LANGUAGES.map((language) => (
        <option key={language} value={language} lang={LANGUAGE_FACTS[language].tag}>
          {LANGUAGE_FACTS[language].name}
        </option>
      ))}
    </Select>
  );
  return <Section title={t("title")} description={t("hint")} actions={choice} />;
}
