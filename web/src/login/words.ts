import i18next, { type TFunction } from "i18next";
import { useTranslation } from "react-i18next";
import en from "./en.ts";

i18next.addResourceBundle("en", "login", en);

export function useWords(): TFunction<["login", "ui"]> {
  return useTranslation(["login", "ui"]).t;
}
