import i18next, { type TFunction } from "i18next";
import { useTranslation } from "react-i18next";
import en from "./en.ts";

i18next.addResourceBundle("en", "people", en);

export function useWords(): TFunction<["people", "ui"]> {
  return useTranslation(["people", "ui"]).t;
}
