import i18next from "i18next";
import type { Remark } from "../../../src/backlogs/remarks.ts";

export function remarkText({ id, values }: Remark): string {
  const written = Object.entries(values).map(([name, value]) => [name, value.toLocaleString(i18next.language)]);
  return i18next.t(`imports:remarks.${id}`, { replace: Object.fromEntries(written) });
}
