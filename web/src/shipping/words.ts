import { t } from "i18next";
import { wordsOf } from "../language/words.ts";
import en from "./en.ts";

export const useWords = wordsOf("shipping", en);

/** A project that has lost its repository has no base to name. */
export function baseName({ base }: { base: string | null }): string {
  return base ?? t("shipping:theBase");
}
