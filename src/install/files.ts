import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { mkdir, readFile, readlink, realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type Edit, editText, type Format } from "../editing/edits.ts";
import { StartupError } from "../startup-error.ts";

/** Where a link leads that has no file at its end yet. Writing to the link itself would replace it. */
async function targetOf(file: string): Promise<string> {
  const link = await stat(file).then(
    () => undefined,
    ({ code }: NodeJS.ErrnoException) => (code === "ENOENT" ? readlink(file).catch(() => undefined) : undefined),
  );
  return link ? targetOf(resolve(await realpath(dirname(file)), link)) : file;
}

/** Atomic. It follows a link, and keeps the file's mode unless one is given. */
export async function writeText(file: string, text: string, mode?: number): Promise<void> {
  const target = await targetOf(file);
  await mkdir(dirname(target), { recursive: true });
  await writeFileAtomic(target, text, { mode });
}

export function writeJson(file: string, value: unknown): Promise<void> {
  return writeText(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** What one of the user's files is to become. Plan them all first, so that one bad file leaves every file alone. */
export interface Plan {
  file: string;
  text: string;
  isChange: boolean;
}

/** Returns the files. */
export async function save(...plans: Plan[]): Promise<string[]> {
  for (const { file, text, isChange } of plans) if (isChange) await writeText(file, text);
  return plans.map(({ file }) => file);
}

/**
 * The file need not exist. `edit` sees no BOM, and the file keeps it. What `edit` throws is shown to the user, so it
 * must not quote the file, which may hold keys.
 */
export async function planText(file: string, edit: (text: string) => string): Promise<Plan> {
  try {
    const bytes = existsSync(file) ? await readFile(file) : Buffer.alloc(0);
    if (!isUtf8(bytes)) throw new Error("it is not saved as UTF-8 text");
    const saved = bytes.toString();
    const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = bom + edit(saved.slice(bom.length));
    return { file, text, isChange: text !== saved };
  } catch (error) {
    throw new StartupError(`${file} was left as it is: ${(error as Error).message}. Mend it, and run this again.`);
  }
}

export function planSettings<Settings>(
  file: string,
  format: Format,
  editsOf: (settings: Settings) => Edit[],
): Promise<Plan> {
  return planText(file, (saved) => editText(saved, format, editsOf));
}
