import { t } from "i18next";

/** Adds to a count of done tasks how many were closed instead. */
export function withClosed(text: string, closed: number): string {
  return closed > 0 ? t("shared:withClosed", { text, closed }) : text;
}
