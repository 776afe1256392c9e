import i18next, { type TFunction } from "i18next";
import { useTranslation } from "react-i18next";
import en from "./en.ts";

// These strings arrive with the code that shows them, and so stay off the first page.
i18next.addResourceBundle("en", "workspace", en);

export function useWords(): TFunction<["workspace", "ui"]> {
  return useTranslation(["workspace", "ui"]).t;
}
