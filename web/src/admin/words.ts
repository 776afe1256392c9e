import i18next, { type TFunction } from "i18next";
import { useTranslation } from "react-i18next";
import en from "./en.ts";

i18next.addResourceBundle("en", "admin", en);

export function useWords(): TFunction<["admin", "ui"]> {
  return useTranslation(["admin", "ui"]).t;
}
