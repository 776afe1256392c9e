import { writeFile } from "node:fs/promises";
import { REFERENCE_PAGES } from "./reference-pages.ts";

for (const [path, text] of Object.entries(REFERENCE_PAGES))
  await writeFile(new URL(`../${path}`, import.meta.url), text);
