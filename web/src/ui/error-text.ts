import { t } from "i18next";

/** Our own errors are worded for the reader. The browser's, as for code that did not load, are in a programmer's English. */
export function errorText(error: Error): string {
  return error instanceof TypeError || error instanceof DOMException ? t("pageFault") : error.message;
}
