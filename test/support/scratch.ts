import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";

/** A new empty folder outside the checkout, removed when the run ends. */
export function scratchDir(label: string): string {
  return mkdtempSync(join(inject("scratch"), `${label}-`));
}
